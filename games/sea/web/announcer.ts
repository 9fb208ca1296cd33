import type { Camera, Page, Tone } from "roomtide/shell";
import { Coach, RIDING } from "./coach";
import { GOLD } from "./light";
import { tint } from "./motes";
import type { Sparks } from "./sparks";
import type { Sea } from "./controls";
import { length } from "./measures";
import type { Mote, World } from "./types.gen";
import { verdict } from "./verdict";

/** A pentatonic scale, so that any of the game's notes sound well together. */
const SCALE = [523, 587, 659, 784, 880, 1047, 1319];
const chime = (notes: number[], volume: number): Tone[] =>
  notes.map((note, i) => ({ wave: "triangle", from: SCALE[note], ms: 420, after: 75 * i, volume }));
/** Seconds between two breaths of the water's rush. */
const RUSH = 0.16;

/** Turns what happens into words, sparks and sound. */
export class Announcer {
  readonly #page: Page<Sea>;
  readonly #coach = new Coach();
  #world: World | undefined;
  #last = { playing: true, clock: 0, round: 0 };
  /** Seconds until the next rush, and for which the round's name is still shown. */
  #rush = 0;
  #opening = 0;

  constructor(page: Page<Sea>, camera: Camera, sparks: Sparks) {
    this.#page = page;
    const find = (id: number) => this.#world?.motes.find((mote) => mote.id === id);
    const own = (mote: Mote) => mote.owner === page.room.info?.player;

    page.room.on("pass", ({ mote: id, points }) => {
      const mote = find(id);
      if (!mote) return;
      sparks.burst(mote, own(mote) ? 16 * points : 8, own(mote) ? GOLD : tint(mote));
      if (own(mote) || points > 1) sparks.say(mote, `+${points}`, own(mote) ? "#fff" : tint(mote));
      if (own(mote)) camera.ripple(mote, 150, GOLD);
      if (points === 3) page.hud.feed({ text: mote.name, color: tint(mote) }, " is first through");
      if (own(mote)) page.sound(...chime([2, 3, 5, 6].slice(0, points + 1), 0.5));
      else if (points === 3) page.sound(...chime([0], 0.2));
    });

    page.room.on("crash", (crash) => {
      const [a, b] = [find(crash.a), find(crash.b)];
      if (!a || !b) return;
      const at = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
      sparks.burst(at, 18, "#ffffff");
      camera.ripple(at, 70, "#ff7b72");
      const volume = own(a) || own(b) ? 0.8 : camera.sees(at) ? 0.2 : 0;
      page.sound({ wave: "noise", from: 1800, to: 120, ms: 260, volume }, { from: 190, to: 50, ms: 320, volume });
    });
  }

  update(world: World, me: Mote | undefined, dt: number): void {
    const { hud, sound } = this.#page;
    const { playing, clock, round, motes, results } = (this.#world = world);
    const last = this.#last;
    hud.clock(clock, playing ? `Round ${round}` : "Next round");
    const lines = playing ? motes : results.map((line) => ({ ...line, id: line.mote, owner: line.player }));
    hud.scores(lines.map((line) => ({ ...line, color: tint(line), detail: line.owner ? "" : "bot" })));

    if (last.round && round !== last.round) {
      this.#opening = 2;
      sound(...chime([0, 3, 5], 0.4));
    }
    if (last.playing && !playing) sound(...chime([5, 4, 3, 4, 6], 0.4));
    if (playing && clock <= 5 && clock !== last.clock) sound({ from: SCALE[4], ms: 90, volume: 0.3 });
    this.#last = { playing, clock, round };

    if (!playing) hud.banner(...verdict(results, this.#page.room.info?.player));
    else if ((this.#opening -= dt) > 0) hud.banner(`Round ${round}`, "The tide has turned");
    else hud.banner("", me ? this.#coach.advise(me, dt) : "");

    const speed = me ? length(me.vel) : 0;
    if ((this.#rush -= dt) <= 0 && speed > 0.8 * RIDING) {
      this.#rush = RUSH;
      sound({ wave: "noise", from: 3 * speed, to: 5 * speed, ms: 900, volume: (speed - 0.7 * RIDING) / 600 });
    }
  }
}
