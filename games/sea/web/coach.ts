import { length, STROKE } from "./measures";
import type { Mote } from "./types.gen";

/** Faster than this, a mote is being carried. Alone in still water it makes about 50. */
export const RIDING = 85;
const SHOWN = 4.5;
const PAUSE = 1.5;

/** How fast the water under a mote runs the way that the mote thrusts. */
export function tailwind({ flow, thrust }: Mote): number {
  return (flow.x * thrust.x + flow.y * thrust.y) / (length(thrust) || 1);
}

interface Lesson {
  readonly text: string;
  /** It is given once this has held for `after` seconds. */
  readonly when: (me: Mote) => boolean;
  readonly after: number;
}

const swimming = (me: Mote) => length(me.thrust) > 0.5;

const LESSONS: readonly Lesson[] = [
  {
    text: "You are riding a lane!\nGreen water flows towards your gate.",
    when: (me) => length(me.vel) > RIDING && tailwind(me) > RIDING / 2,
    after: 0.3,
  },
  {
    text: "Alone you are slow.\nSlip into a green lane, or in behind another mote.",
    when: (me) => swimming(me) && length(me.vel) < 0.75 * RIDING && tailwind(me) > -STROKE / 2,
    after: 2,
  },
  {
    text: "Violet water flows against you.\nSwim out of its side.",
    when: (me) => swimming(me) && tailwind(me) < -STROKE / 2,
    after: 0.5,
  },
  { text: "Hard knocks stun you both.\nPull out of the lane to overtake.", when: (me) => me.stun > 0, after: 0 },
  {
    text: "The first through gets 3, the next 2, the rest 1.\nBut the leader lays the lane for everyone behind.",
    when: (me) => me.score > 0,
    after: 0.5,
  },
];

/** Gives each lesson once, at the moment when the player is living it. */
export class Coach {
  readonly #pending = new Map(LESSONS.map((lesson) => [lesson, 0]));
  #text = "";
  #left = -PAUSE;

  /** Returns what to show in this frame. */
  advise(me: Mote, dt: number): string {
    this.#left -= dt;
    for (const [lesson, before] of this.#pending) {
      const held = lesson.when(me) ? before + dt : 0;
      this.#pending.set(lesson, held);
      if (held > lesson.after && this.#left < -PAUSE) {
        [this.#text, this.#left] = [lesson.text, SHOWN];
        this.#pending.delete(lesson);
      }
    }
    return this.#left > 0 ? this.#text : "";
  }
}
