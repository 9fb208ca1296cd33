import type { Tone } from "roomtide/shell";

const PENTATONIC = [0, 2, 4, 7, 9, 12, 14, 16, 19, 21, 24];

const chime = (...pitches: number[]): Tone[] =>
  pitches.map((from, i) => ({ wave: "triangle", from, ms: 220, after: 75 * i, volume: 0.4 }));

export const sounds = {
  hatch: chime(392, 523),
  kill: chime(659, 880, 1319),
  lead: chime(523, 659, 784, 1047),
  boost: [{ wave: "noise", from: 500, to: 1100, ms: 300, volume: 0.16 }] satisfies Tone[],
  edge: [{ wave: "square", from: 165, to: 150, ms: 110, volume: 0.1 }] satisfies Tone[],

  /** Each mouthful of a run is a note higher. A blob sounds an octave lower. */
  eat(run: number, value: number): Tone[] {
    const from = (value > 3 ? 196 : 392) * 2 ** (PENTATONIC[run % PENTATONIC.length] / 12);
    return [{ from, to: 1.25 * from, ms: 90, volume: 0.22 }];
  },

  burst: (volume: number, pan: number): Tone[] => [
    { wave: "noise", from: 2600, to: 160, ms: 420, volume: 0.6 * volume, pan },
    { from: 190, to: 45, ms: 380, volume: 0.7 * volume, pan },
  ],
};
