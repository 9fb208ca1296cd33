import type { Time } from "./time.testkit";

/** What a link does to messages. Times are in ms, and a test may change them as it runs. */
export interface Conditions {
  roundTrip: number;
  /** Each message, in each direction, takes up to this much longer. */
  jitter?: number;
  /** Stalls of `shortest` to `longest` ms in both directions, with `every` ms of peace before each. */
  stalls?: { every: number; shortest: number; longest: number };
}

/** The links at which netcode rules are tested. */
export const LINKS: readonly Conditions[] = [0, 50, 150].map((roundTrip) => ({ roundTrip, jitter: 20 }));

/** The bad link. */
export const BAD_LINK: Conditions = {
  roundTrip: 300,
  jitter: 20,
  stalls: { every: 4000, shortest: 300, longest: 2000 },
};

/** A reliable, ordered path with delay, jitter and stalls, as TCP gives. */
export class Link {
  readonly conditions: Conditions;
  /** Every stall so far. */
  readonly stalls: { from: number; until: number }[] = [];

  readonly #time: Time;
  readonly #random: () => number;
  readonly #lastDue = { up: 0, down: 0 };

  constructor(time: Time, random: () => number, conditions: Conditions) {
    this.#time = time;
    this.#random = random;
    this.conditions = { ...conditions };
    this.#planStall(time.now);
  }

  /** Holds whatever is sent in the next `ms`. */
  stall(ms: number): void {
    this.stalls.push({ from: this.#time.now, until: this.#time.now + ms });
  }

  /** Runs `deliver` when a message sent now would arrive. */
  carry(direction: "up" | "down", deliver: () => void): void {
    const { roundTrip, jitter = 0 } = this.conditions;
    const leaves = Math.max(this.#time.now, this.stalls.at(-1)?.until ?? 0);
    this.#lastDue[direction] = Math.max(this.#lastDue[direction], leaves + roundTrip / 2 + jitter * this.#random());
    this.#time.at(this.#lastDue[direction], deliver);
  }

  #planStall(after: number): void {
    if (!this.conditions.stalls) return;
    const { every, shortest, longest } = this.conditions.stalls;
    this.#time.at(after + every, () => {
      const length = shortest + (longest - shortest) * this.#random();
      this.stall(length);
      this.#planStall(this.#time.now + length);
    });
  }
}
