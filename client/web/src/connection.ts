import { type JoinOptions, type Platform, type RoomOptions, RoomtideError, type Socket, type Status } from "./api";
import type { Refusal } from "./http";
import { lagged } from "./lag";
import { gatewaysOf } from "./platform";
import { newToken, storedToken } from "./session";

/** How long a welcomed socket may be silent. Pings come once a second. */
const SILENCE = 2750;
/** The bytes a millisecond at which a gateway expects a large keyframe to arrive. */
const SLOWEST_LINK = 16.384;
/** How long a socket may take to open, and then to be welcomed, which may mean starting a room. */
const OPEN_TIMEOUT = 4000;
const JOIN_TIMEOUT = 15_000;
/** A page that was frozen gets this long to read what arrived meanwhile, before its link counts as dead. */
const THAW = 200;
const FIRST_BACKOFF = 200;
const MAX_BACKOFF = 5000;
/** A socket that lasted this long starts the backoff afresh. */
const STABLE = 3000;

/** A welcome as it is on the wire. */
export interface WireWelcome {
  room: string;
  game: string;
  player?: number;
  team?: number;
  code?: string;
  region?: string;
  tick_rate: number;
  seats: number;
  build: string;
  timeline: string;
  input: number;
  command: number;
  event: number;
  options: RoomOptions | null;
  schema: unknown;
}

/** What a connection reports to. */
export interface Receiver {
  /** `first` is true for the first welcome on a socket. A throw closes the connection for good. */
  welcome(welcome: WireWelcome, first: boolean): void;
  binary(message: Uint8Array): void;
  status(status: Status): void;
}

type Target = Pick<JoinOptions, "url" | "room" | "code" | "region" | "options" | "spectate" | "name" | "token">;

/** Keeps a viewer connected to its room, through any gateway, until a close that is final. */
export class Connection {
  status: Status = { state: "connecting", attempt: 1 };
  readonly lag = { delay: 0, jitter: 0 };

  readonly #platform: Platform;
  readonly #game: string;
  readonly #target: Target;
  readonly #receiver: Receiver;
  readonly #gateways: string[];
  readonly #upstream: (task: () => void) => void;
  readonly #stopWaking: () => void;
  #gateway: number;
  #token: string | undefined;
  /** Whether the token came from storage, so that a restarted fleet may not know it. */
  #stored: boolean;
  /** The last welcome: from the first on, every join is a resume. */
  #room: WireWelcome | undefined;
  #resumeToken: string | undefined;
  /** Settles the change of role that is under way. */
  #becoming: { seated: boolean; settle: (refusal?: Refusal) => void } | undefined;
  #failures = 0;

  // The current attempt. Its one timer is either the wait before it or the watch on its socket.
  #socket: Socket | undefined;
  #open = false;
  #waiting = false;
  #welcomedAt: number | undefined;
  #heardAt = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(platform: Platform, game: string, target: Target, receiver: Receiver) {
    if (!platform.WebSocket) throw new TypeError("roomtide: this runtime has no WebSocket; pass platform.WebSocket");
    this.#platform = platform;
    this.#game = game;
    this.#target = target;
    this.#receiver = receiver;
    this.#gateways = gatewaysOf(target);
    this.#gateway = Math.floor(platform.random() * this.#gateways.length);
    this.#upstream = lagged(platform, this.lag);
    this.#token = target.token ?? storedToken(platform, target.name);
    this.#stored = this.#token !== target.token;
    this.#stopWaking = platform.onWake(() => this.#waiting && this.#connect());
    this.#connect();
  }

  /** Whether a welcomed socket is open. */
  get joined(): boolean {
    return this.#welcomedAt !== undefined;
  }

  /** Sends a binary message, or drops it when no socket is joined. An `early` one need not wait for the welcome. */
  send(message: Uint8Array<ArrayBuffer>, early = false): void {
    const socket = this.#socket;
    if (early || this.joined) this.#upstream(() => socket === this.#socket && socket?.send(message));
  }

  become(role: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const seated = role === "player";
      if (!this.joined || this.#becoming) throw new RoomtideError("unavailable", "the room cannot be asked now", true);
      if (seated === !!this.#room!.player) return resolve();
      const settle = (refusal?: Refusal) => {
        this.#becoming = undefined;
        if (refusal) reject(new RoomtideError(refusal.code, refusal.message, refusal.retry));
        else resolve();
      };
      this.#becoming = { seated, settle };
      this.#socket!.send(JSON.stringify({ become: role }));
    });
  }

  leave(): void {
    if (this.#open) this.#socket?.send('{"leave":{}}');
    this.#fail({ code: "left", message: "you left the room", retry: false });
  }

  #connect(): void {
    this.#cancelTimer?.();
    this.#waiting = false;
    const gateway = this.#gateways[this.#gateway % this.#gateways.length]!;
    if (this.#token) return this.#dial(gateway);
    newToken(this.#platform, gateway, this.#target.name)
      .then((token) => {
        this.#token = token;
        if (this.status.state !== "closed") this.#dial(gateway);
      })
      .catch((error: RoomtideError) => this.#fail(error));
  }

  #dial(gateway: string): void {
    let socket: Socket;
    try {
      socket = new this.#platform.WebSocket(`ws${gateway.slice(4)}/v1/ws`, "roomtide.v1");
    } catch (error) {
      return this.#fail({ code: "network", message: String(error), retry: false });
    }
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    const downstream = lagged(this.#platform, this.lag);
    const handle = (task: () => void) => downstream(() => socket === this.#socket && task());
    socket.addEventListener("open", () => handle(() => this.#join(socket)));
    socket.addEventListener("message", ({ data }) => handle(() => this.#receive(data)));
    socket.addEventListener("close", ({ code }) => handle(() => this.#lose(code)));
    socket.addEventListener("error", () => handle(() => this.#lose(1006)));
    this.#watch(OPEN_TIMEOUT);
  }

  #join(socket: Socket): void {
    const { room, code, region, options, spectate } = this.#target;
    const last = this.#room;
    const join = {
      token: (last && this.#resumeToken) ?? this.#token,
      game: this.#game,
      role: (last ? !last.player : spectate) ? "spectator" : undefined,
      ...(last ? { room: last.room, code: last.code, resume: true } : { room, code, region, options }),
    };
    this.#open = true;
    socket.send(JSON.stringify({ join }));
    this.#watch(JOIN_TIMEOUT);
  }

  #receive(data: unknown): void {
    this.#heardAt = this.#platform.now();
    if (typeof data !== "string") return this.#receiver.binary(new Uint8Array(data as ArrayBuffer));
    let message: {
      welcome?: WireWelcome;
      status?: { state: string };
      close?: Refusal;
      refused?: Refusal;
      resume_token?: string;
      keyframe_bytes?: number;
    } | null;
    try {
      message = JSON.parse(data);
    } catch {
      return;
    }
    // Nothing of a message shows until it is whole, so the silence starts when the keyframe is due.
    if (message?.keyframe_bytes) this.#heardAt += message.keyframe_bytes / SLOWEST_LINK;
    this.#resumeToken = message?.resume_token ?? this.#resumeToken;
    if (message?.refused) return this.#becoming?.settle(message.refused);
    if (message?.close) return this.#fail(message.close);
    if (message?.welcome) return this.#welcome(message.welcome);
    const state = message?.status?.state;
    if ((state === "live" && this.joined) || state === "recovering" || state === "waiting") this.#enter(state);
  }

  #welcome(welcome: WireWelcome): void {
    const first = !this.joined;
    this.#welcomedAt ??= this.#heardAt;
    this.#room = welcome;
    this.#watch(SILENCE);
    try {
      this.#receiver.welcome(welcome, first);
    } catch (error) {
      return this.#fail({ code: "incompatible", message: `cannot use the room: ${String(error)}`, retry: false });
    }
    if (this.#becoming?.seated === !!welcome.player) this.#becoming.settle();
    if (this.joined) this.#enter("live");
  }

  #enter(state: "live" | "recovering" | "waiting"): void {
    if (state !== this.status.state) this.#report({ state });
  }

  #report(status: Status): void {
    this.status = status;
    this.#receiver.status(status);
  }

  /** Gives the socket up once it has been silent for `limit`. */
  #watch(limit: number): void {
    const check = (wait: number, thawing: boolean) => {
      const due = this.#platform.now() + wait;
      this.#cancelTimer = this.#platform.after(wait, () => {
        const now = this.#platform.now();
        const left = this.#heardAt + limit - now;
        if (left > 1) check(Math.min(left, limit), false);
        else if (now - due > THAW && !thawing) check(THAW, true);
        else this.#fail({ code: "network", message: "the gateway fell silent", retry: true });
      });
    };
    this.#cancelTimer?.();
    this.#heardAt = this.#platform.now();
    check(limit, false);
  }

  /** Handles a socket that closed without saying why. */
  #lose(code: number): void {
    const final = code === 1000 || code === 1009 || (code >= 4100 && code <= 4999);
    this.#fail({ code: "network", message: `the connection closed with code ${code}`, retry: !final });
  }

  #fail({ code, message, retry, result }: Refusal): void {
    if (this.status.state === "closed") return;
    const socket = this.#socket;
    const welcomedAt = this.#welcomedAt;
    this.#socket = this.#welcomedAt = undefined;
    this.#open = false;
    this.#cancelTimer?.();
    socket?.close();
    this.#becoming?.settle({ code, message, retry });

    if (code === "unauthorized" && this.#stored && !this.#room) {
      this.#stored = false;
      this.#token = undefined;
      return this.#connect();
    }
    const error = new RoomtideError(code, message, retry);
    if (!retry) {
      this.#stopWaking();
      return this.#report({ state: "closed", error, ...(result !== undefined && { result }) });
    }

    if (welcomedAt !== undefined && this.#platform.now() - welcomedAt > STABLE) this.#failures = 0;
    // A draining gateway spreads its clients over time itself.
    const sentAway = code === "draining" && welcomedAt !== undefined;
    const longest = sentAway ? 0 : Math.min(FIRST_BACKOFF * 2 ** this.#failures++, MAX_BACKOFF);
    this.#gateway++;
    this.#waiting = true;
    this.#cancelTimer = this.#platform.after(longest * (0.25 + 0.75 * this.#platform.random()), () => this.#connect());
    const attempt = ("attempt" in this.status ? this.status.attempt : 0) + 1;
    this.#report({ state: this.#room ? "reconnecting" : "connecting", attempt, error });
  }
}
