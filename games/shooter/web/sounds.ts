import type { Tone } from "roomtide/shell";

const notes = (wave: Tone["wave"], gap: number, ...pitches: number[]): Tone[] =>
  pitches.map((from, i) => ({ wave, from, after: i * gap, ms: gap * 2.5, volume: 0.35 }));

export const sounds = {
  fire: [
    { wave: "sawtooth", from: 1100, to: 110, ms: 150, volume: 0.25 },
    { wave: "noise", from: 5000, to: 400, ms: 110, volume: 0.4 },
    { from: 150, to: 45, ms: 140, volume: 0.6 },
  ],
  distantFire: [
    { wave: "triangle", from: 700, to: 90, ms: 170, volume: 0.5 },
    { wave: "noise", from: 2200, to: 300, ms: 140, volume: 0.4 },
  ],
  hit: [{ wave: "triangle", from: 1300, ms: 70, volume: 0.55 }],
  headshot: notes("triangle", 45, 1760, 2640),
  kill: notes("square", 70, 660, 880, 1320),
  hurt: [
    { wave: "square", from: 170, to: 70, ms: 160, volume: 0.35 },
    { wave: "noise", from: 900, to: 200, ms: 140 },
  ],
  shatter: [
    { wave: "noise", from: 2600, to: 120, ms: 480, volume: 0.7 },
    { from: 130, to: 35, ms: 380, volume: 0.6 },
  ],
  heal: notes("sine", 60, 523, 784, 1047),
  spawn: [{ wave: "triangle", from: 220, to: 880, ms: 320, volume: 0.3 }],
  step: [{ wave: "noise", from: 520, to: 160, ms: 60, volume: 0.22 }],
  jump: [{ from: 190, to: 330, ms: 110, volume: 0.25 }],
  land: [{ wave: "noise", from: 420, to: 90, ms: 130, volume: 0.55 }],
  pad: [{ wave: "triangle", from: 130, to: 900, ms: 380, volume: 0.55 }],
  portal: [
    { from: 1400, to: 180, ms: 420, volume: 0.4 },
    { wave: "noise", from: 300, to: 4000, ms: 320, volume: 0.3 },
  ],
  tick: [{ from: 880, ms: 60, volume: 0.3 }],
  roundStart: notes("square", 110, 392, 523, 784),
  roundEnd: notes("triangle", 150, 523, 659, 784, 1047),
} satisfies Record<string, Tone[]>;
