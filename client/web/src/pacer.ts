import { clamp } from "./fields";

/** The lead, in ticks, that the latest of the recent inputs should still have. */
const MARGIN = 0.15;
/** The share of recent inputs that may have less. */
const LATE_SHARE = 0.1;
const WINDOW = 30;
/** The tick runs at most this much fast or slow, and closes an error over about EASE ticks. */
const MAX_SKEW = 0.05;
const EASE = 8;
/** This many reports in a row, all this many ticks too early, are a backlog that 5% would take too long to drain. */
const BACKLOG_REPORTS = 3;
const BACKLOG = 2.5;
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
  #skips = 0;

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
    const gain = ticks * clamp((this.#wanted - this.gained) / EASE, -MAX_SKEW, MAX_SKEW);
    this.gained += gain;
    this.phase += ticks + gain;
    const due = Math.floor(this.phase);
    this.phase -= due;
    return due;
  }

  /** Returns whether to leave out an input that is due, to drain a backlog. */
  skip(): boolean {
    return this.#skips > 0 && this.#skips-- > 0;
  }

  /** Takes the server's word on how early an input arrived, with what `gained` was when it left. */
  report(lead: number, gainedThen: number): void {
    this.#leads = [...this.#leads.slice(1 - WINDOW), lead - gainedThen];
    const recent = this.#leads.slice(-BACKLOG_REPORTS);
    const backlog = Math.min(...recent) + this.gained - MARGIN;
    if (recent.length === BACKLOG_REPORTS && backlog > BACKLOG) {
      const skipped = Math.floor(backlog - 0.5);
      this.#skips += skipped;
      this.gained -= skipped;
      this.#leads = recent;
    }
    const sorted = [...this.#leads].sort((a, b) => a - b);
    this.#wanted = MARGIN - sorted[Math.floor(sorted.length * LATE_SHARE)]!;
  }

  /** Drops the reports, when the server's queue has started afresh. */
  forget(): void {
    this.#leads = [];
    this.#skips = 0;
    this.#wanted = this.gained;
  }
}
