import type { Output, Request } from "./core.testkit";
import type { Link } from "./link.testkit";
import { TestSocket } from "./socket.testkit";
import type { Time } from "./time.testkit";

const KEYFRAME_KIND = 2;
const DELTA_KIND = 1;
const PING = 4;
const PONG = 4;
const RESYNC = 5;

/** Rewrites a binary message on its way, or drops it by returning undefined. */
export type Tamper = (message: Uint8Array, direction: "up" | "down") => Uint8Array | undefined;

/** A gateway's end of one socket: it passes messages on, pings, and measures the round trip. */
export class GatewaySocket {
  readonly client: TestSocket;

  readonly #time: Time;
  readonly #link: Link;
  readonly #request: (request: Request) => void;
  readonly #tamper: Tamper;
  readonly #pings = new Map<number, number>();
  readonly #roundTrips: number[] = [];
  #pinging = false;
  #open = true;
  /** The number of the last snapshot that was passed on. */
  #snapshot: number | undefined;

  constructor(viewer: number, time: Time, link: Link, request: (request: Request) => void, tamper: Tamper) {
    this.#time = time;
    this.#link = link;
    this.#request = (r) => request({ ...r, viewer });
    this.#tamper = tamper;
    this.client = new TestSocket(
      "",
      (data) => link.carry("up", () => this.#open && this.#receive(data)),
      () => link.carry("up", () => this.#close("detach")),
    );
    link.carry("up", () => link.carry("down", () => this.client.opened()));
  }

  /** Loses the socket, and whatever is in flight. */
  cut(): void {
    this.#close("detach");
    this.client.closed(1006);
  }

  forward({ text, kind, number, message }: Output): void {
    if (text) {
      this.#snapshot = undefined;
      this.#link.carry("down", () => this.client.deliver(text));
      if (text.close) this.#open = false;
      else if (!this.#pinging) this.#ping(0);
      return;
    }
    // The spectators' stream repeats a snapshot as a keyframe for its newcomers.
    if (kind === DELTA_KIND && this.#snapshot === undefined) return;
    if (kind === KEYFRAME_KIND && this.#snapshot === number) return;
    if (kind === DELTA_KIND || kind === KEYFRAME_KIND) this.#snapshot = number;
    this.#send(Buffer.from(message!, "base64"));
  }

  #send(message: Uint8Array): void {
    const sent = this.#open && this.#tamper(message, "down");
    if (sent) this.#link.carry("down", () => this.client.deliver(sent));
  }

  #ping(id: number): void {
    if (!this.#open) return;
    const ms = Math.round(this.#roundTrip());
    this.#pinging = true;
    this.#pings.set(id, this.#time.now);
    this.#send(Uint8Array.of(PING, id, ...(ms < 128 ? [ms] : [(ms & 127) | 128, ms >> 7])));
    this.#time.at(this.#time.now + 1000, () => this.#ping((id + 1) % 256));
  }

  /** The median of the last few measurements. */
  #roundTrip(): number {
    const recent = this.#roundTrips.slice(-5).sort((a, b) => a - b);
    return recent[recent.length >> 1] ?? 0;
  }

  #receive(data: string | Uint8Array): void {
    if (typeof data === "string") {
      const { join } = JSON.parse(data);
      return join ? this.#request({ op: "join", join }) : this.#close("leave");
    }
    const message = this.#tamper(data, "up");
    if (!message) return;
    if (message[0] === PONG) {
      this.#roundTrips.push(this.#time.now - this.#pings.get(message[1]!)!);
      // A real link always takes some time, and zero would mean "not measured".
      this.#request({ op: "roundTrip", ms: Math.max(this.#roundTrip(), 0.1) });
    } else if (message[0] === RESYNC) {
      this.#snapshot = undefined;
      this.#request({ op: "resync" });
    } else {
      this.#request({ op: "receive", message: Buffer.from(message).toString("base64"), ms: this.#time.now });
    }
  }

  #close(op: "detach" | "leave"): void {
    if (this.#open) this.#request({ op });
    this.#open = false;
  }
}
