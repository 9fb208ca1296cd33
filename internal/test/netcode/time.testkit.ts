import type { Platform } from "roomtide";

/** Returns a seeded source of numbers in [0, 1). */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let z = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return ((z ^ (z >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Simulated time, in ms. Tasks due at the same moment run in the order in which they were set. */
export class Time {
  now = 0;
  #tasks: { at: number; run: () => void }[] = [];

  /** Runs `run` at the time `at`, and returns the way to cancel it. */
  at(at: number, run: () => void): () => void {
    const task = { at: Math.max(at, this.now), run };
    this.#tasks.splice(this.#tasks.findLastIndex((other) => other.at <= task.at) + 1, 0, task);
    return () => void (this.#tasks = this.#tasks.filter((other) => other !== task));
  }

  /** Runs everything that is due up to `end`. */
  runUntil(end: number): void {
    while (this.#tasks[0] && this.#tasks[0].at <= end) {
      const task = this.#tasks.shift()!;
      this.now = task.at;
      task.run();
    }
    this.now = end;
  }

  /** The SDK's view of this clock. */
  get platform(): Pick<Platform, "now" | "after"> {
    return { now: () => this.now, after: (ms, task) => this.at(this.now + ms, task) };
  }
}
