import { type Platform, RoomtideError } from "./api";
import type { Fields } from "./wire/types";

/** How long, in ms, a request waits for its answer, unless its caller gives a signal. */
const PATIENCE = 30_000;

/** A request that has no answer yet. */
export interface Asked {
  /** The number under which its command was last sent, or 0. */
  number: number;
  resolve(answer: unknown): void;
  reject(reason: unknown): void;
}

/** Pairs the room's answers with the promises of those who asked. */
export class Requests {
  readonly #platform: Platform;
  readonly #open = new Set<Asked>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Calls `send`, which keeps the request's number up to date and may reject it. */
  ask(name: string, signal: AbortSignal | undefined, send: (asked: Asked) => void): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const ending = (settle: (value: unknown) => void) => (value: unknown) => {
        this.#open.delete(asked);
        cancel?.();
        signal?.removeEventListener("abort", giveUp);
        settle(value);
      };
      const asked = { number: 0, resolve: ending(resolve), reject: ending(reject) };
      const giveUp = () => asked.reject(signal?.reason ?? unanswered(`${name} was not answered in time`));
      const cancel = signal ? undefined : this.#platform.after(PATIENCE, giveUp);
      signal?.addEventListener("abort", giveUp);
      this.#open.add(asked);
      send(asked);
    });
  }

  /** Takes the event that answers a request. One that nobody waits for is ignored. */
  answer({ request, refused, reason, answer }: Fields): void {
    for (const asked of this.#open) {
      if (asked.number !== request) continue;
      if (refused) asked.reject(new RoomtideError("refused", reason as string, false));
      else asked.resolve(answer);
    }
  }

  /** Gives up on the requests whose commands are numbered up to `last`, because their answers may be lost. */
  lose(why: string, last = Infinity): void {
    for (const asked of this.#open) {
      if (asked.number <= last) asked.reject(unanswered(`${why} before the answer came`));
    }
  }
}

function unanswered(message: string): RoomtideError {
  return new RoomtideError("unanswered", `${message}, so the request may or may not take effect`, false);
}
