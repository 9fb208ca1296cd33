import type { Values } from "./fields";

/** On a new socket, inputs up to this old, in ms, are sent again. */
const RESENT = 250;
/** How many inputs are remembered while none is acknowledged. */
const MAX_PENDING = 256;

/** An input that no snapshot includes yet. */
export interface Pending {
  readonly number: number;
  readonly values: Values;
  /** The tick that was on the screen. */
  readonly seen: number;
  readonly sentAt: number;
  /** The pacer's `gained` when it was sent. */
  readonly gained: number;
}

/** Numbers a seat's inputs and keeps them until the room has applied them. */
export class Inputs {
  pending: Pending[] = [];
  #last = 0;

  add(input: Omit<Pending, "number">): Pending {
    const numbered = { ...input, number: ++this.#last };
    if (this.pending.push(numbered) > MAX_PENDING) this.pending.shift();
    return numbered;
  }

  /** Drops the inputs up to `applied`, and returns that one if it was still pending. */
  acknowledge(applied: number): Pending | undefined {
    const input = this.pending.find(({ number }) => number === applied);
    this.pending = this.pending.filter(({ number }) => number > applied);
    return input;
  }

  /** Goes on after `applied`, the room's last input. */
  welcome(applied: number, sameSeat: boolean): void {
    this.#last = sameSeat ? Math.max(this.#last, applied) : applied;
    this.acknowledge(sameSeat ? applied : Infinity);
  }

  /** Gives up the inputs that are too old to send again, and returns the rest. */
  recent(now: number): Pending[] {
    return (this.pending = this.pending.filter(({ sentAt }) => now - sentAt <= RESENT));
  }
}
