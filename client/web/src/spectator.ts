import type { Platform, RoomtideError } from "./api";
import { errorOf, type Refusal } from "./http";
import type { Control, WireWelcome } from "./link";

/** How long, in ms, a command waits for its receipt. */
const PATIENCE = 5000;

const UNANSWERED = { code: "unanswered", message: "the command may or may not take effect", retry: false };
const CANNOT_FOLLOW = { code: "refused", message: "the viewer cannot follow", retry: false };

/** What a viewer without a seat asks for: its commands, which are sent once, and whom it follows. */
export class Spectator {
  readonly #send: (message: object) => void;
  /** The commands that have no receipt yet, by number. A spectator's numbers are above any of a seat's. */
  readonly #sent = new Map<number, (refusal?: Refusal) => void>();
  #number = 2 ** 30;
  #canFollow: boolean | undefined;
  #wanted = 0;
  #settleFollow: ((refusal?: Refusal) => void) | undefined;

  constructor(send: (message: object) => void) {
    this.#send = send;
  }

  /** Sends a command, unless `encode` throws. */
  speak(platform: Platform, encode: (number: number) => Uint8Array, undelivered: (error: RoomtideError) => void): void {
    const number = ++this.#number;
    this.#send(encode(number));
    const cancel = platform.after(PATIENCE, () => settle(UNANSWERED));
    const settle = (refusal?: Refusal) => {
      cancel();
      this.#sent.delete(number);
      if (refusal) undelivered(errorOf(refusal));
    };
    this.#sent.set(number, settle);
  }

  /** Before the first welcome, and without a socket, the request waits. */
  follow(player = 0): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#settleFollow?.();
      this.#settleFollow = (refusal) => (refusal ? reject(errorOf(refusal)) : resolve());
      this.#wanted = player;
      if (this.#canFollow) this.#send({ follow: player });
      else if (this.#canFollow === false) this.#refuse(player ? CANNOT_FOLLOW : undefined);
    });
  }

  welcome({ can_follow = false, following = 0 }: WireWelcome, newSocket: boolean): void {
    this.#canFollow = can_follow;
    if (following === this.#wanted) this.#settleFollow?.();
    else if (!can_follow) this.#refuse(CANNOT_FOLLOW);
    else if (newSocket) this.#send({ follow: this.#wanted });
  }

  control({ receipt, not_following }: Control): void {
    if (receipt) this.#sent.get(receipt.command)?.(receipt.error);
    if (not_following?.player === this.#wanted) this.#refuse(not_following.error);
  }

  /** The room has closed. */
  end(): void {
    this.#canFollow = false;
    this.#refuse(CANNOT_FOLLOW);
    for (const settle of this.#sent.values()) settle(UNANSWERED);
  }

  #refuse(why: Refusal | undefined): void {
    this.#wanted = 0;
    this.#settleFollow?.(why);
  }
}
