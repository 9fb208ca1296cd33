import { clamp } from "./fields";

/** The lead, in ticks, that the latest of the recent inputs should still have. */
const MARGIN = 0.15;
const WINDOW = 40;
/** An input that is this many ms later than the median was caught in a stall, which no margin is meant to cover. */
const STALLED = 50;
/** The tick runs at most this much fast or slow, and closes an error over about EASE ticks. */
const MAX_SKEW = 0.05;
const EASE = 8;
/**
 * A stall leaves a backlog that 5% would take seconds to drain. So for RECOVERY ms after a gap
 * of STALL ms in the reports, the tick pauses for any lead beyond SLACK that REPORTS in a row share.
 */
const STALL = 250;
const RECOVERY = 1000;
const REPORTS = 4;
const SLACK = 0.25;
/** After a longer wait for a frame, in ms, the ticks in between are not made up. */
const MAX_CATCH_UP = 250;

/** Says when an input is due, running slightly fast or slow so that inputs reach the server just in time. */
export class Pacer {
  /** How far the present is past the last input, in ticks. */
  phase = 1;
  /** The ticks gained so far on a clock at true speed. */
  gained = 0;

  readonly #tickMs: number;
  /** The leads that recent inputs would have had with nothing gained. Unlike raw leads, they do not lag the steering. */
  #leads: number[] = [];
  #wanted = 0;
  /** Ticks still to pause for. */
  #pause = 0;
  #lastReport = Infinity;
  #recoverUntil = 0;

  constructor(tickMs: number) {
    this.#tickMs = tickMs;
  }

  /** Moves on by `elapsed` ms, and returns how many inputs are due. */
  advance(elapsed: number): number {
    if (elapsed > MAX_CATCH_UP) {
      this.forget();
      this.phase = 0;
      return 1;
    }
    const ticks = elapsed / this.#tickMs;
    const paused = Math.min(this.#pause, ticks);
    const gain = (ticks - paused) * clamp((this.#wanted - this.gained) / EASE, -MAX_SKEW, MAX_SKEW) - paused;
    this.#pause -= paused;
    this.gained += gain;
    this.phase += ticks + gain;
    const due = Math.floor(this.phase);
    this.phase -= due;
    return due;
  }

  /** Takes the server's word on how early an input arrived, with what `gained` was when it left. */
  report(lead: number, gainedThen: number, now: number): void {
    if (now - this.#lastReport > STALL) {
      this.forget();
      this.#recoverUntil = now + RECOVERY;
    }
    this.#lastReport = now;
    this.#leads = [...this.#leads.slice(1 - WINDOW), lead - gainedThen];
    if (now < this.#recoverUntil && this.#leads.length >= REPORTS) {
      const backlog = Math.min(...this.#leads.slice(-REPORTS)) + this.gained - MARGIN;
      if (backlog > 2 * SLACK) this.#pause = backlog - SLACK;
    }
    const sorted = [...this.#leads].sort((a, b) => a - b);
    const usual = sorted[sorted.length >> 1]! - STALLED / this.#tickMs;
    this.#wanted = MARGIN - sorted.find((one) => one >= usual)!;
  }

  /** Drops the reports, when the server's queue has started afresh. */
  forget(): void {
    this.#leads = [];
    this.#wanted = this.gained;
  }
}
