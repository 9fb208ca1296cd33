// The real SDK and the real room core, joined by a simulated link on one simulated clock.
//
//   const simulate = simulator("./games/dots/testdata/netcode"); // a main package that calls netcode.Serve
//   test("…", async () => {
//     const sim = await simulate(game);
//     const me = sim.join({ input, predict }, { roundTrip: 100, jitter: 20 });
//     await sim.warmUp();
//     await sim.run(5000, () => xs.push(me.frame.me.dots!.x));
//   });
import { type Controls, type Frame, type Game, type GameTypes, join, type JoinOptions, type Room } from "roomtide";
import { afterAll, afterEach, beforeAll, vi } from "vitest";
import { Core, type Request } from "./core.testkit";
import { GatewaySocket, type Tamper } from "./gateway.testkit";
import { type Conditions, Link } from "./link.testkit";
import { socketClass } from "./socket.testkit";
import { seeded, Time } from "./time.testkit";

export { BAD_LINK, type Conditions, LINKS } from "./link.testkit";

export interface SimulationOptions {
  options?: JoinOptions["options"];
  /** Seeds the room and every link. */
  seed?: number;
  /** Frames a second: 60 by default. */
  fps?: number;
}

/** A page in a simulation. */
export interface Viewer<G extends GameTypes> {
  readonly room: Room<G>;
  readonly link: Link;
  /** What it drew last. It is there after `warmUp`. */
  frame: Frame<G>;
  /** A hidden tab draws no frames. */
  hidden: boolean;
  /** Set it to watch, change or drop binary messages at the gateway. */
  tamper?: Tamper | undefined;
  /** What the SDK warned of. */
  readonly warnings: string[];
  /** Loses its socket. */
  cut(): void;
}

/** With an empty cache the Go build takes minutes, so it has no time limit. */
const NO_LIMIT = 0;

/**
 * Returns a function that starts a room of one of `program`'s games. Call it at
 * the top of a test file. Mocks, with which a test takes a mechanism out, end with the test.
 */
export function simulator(program: string) {
  let core: Core;
  beforeAll(() => void (core = new Core(program)), NO_LIMIT);
  afterAll(() => core.stop());
  afterEach(() => void vi.restoreAllMocks());
  return async <G extends GameTypes>(game: Game<G>, options: SimulationOptions = {}): Promise<Simulation<G>> => {
    const { tickRate } = await core.call([{ op: "new", game: game.name, seed: 1, ...options }]);
    return new Simulation(core, game, tickRate, options);
  };
}

/** One room and its viewers. */
export class Simulation<G extends GameTypes> {
  readonly time = new Time();
  readonly tickMs: number;
  readonly frameMs: number;
  /** The room's tick, and its counts of inputs so far. */
  readonly server = { tick: 0, inputsApplied: 0, inputsDropped: 0 };

  readonly #core: Core;
  readonly #game: Game<G>;
  readonly #random: () => number;
  readonly #viewers: Viewer<G>[] = [];
  readonly #sockets: GatewaySocket[] = [];
  #requests: Request[] = [];
  #nextTick: number;
  #nextFrame: number;
  /** While the room changes workers: when it is back, and how. */
  #away: { until: number; op: "move" | "crash" } | undefined;

  constructor(core: Core, game: Game<G>, tickRate: number, { seed = 1, fps = 60 }: SimulationOptions) {
    this.#core = core;
    this.#game = game;
    this.#random = seeded(seed);
    this.tickMs = this.#nextTick = 1000 / tickRate;
    this.frameMs = 1000 / fps;
    this.#nextFrame = this.frameMs * this.#random();
  }

  get now(): number {
    return this.time.now;
  }

  join(controls: NoInfer<Controls<G>>, conditions: Conditions = { roundTrip: 0 }): Viewer<G> {
    return this.#add(controls, conditions);
  }

  watch(conditions: Conditions = { roundTrip: 0 }): Viewer<G> {
    return this.#add({ spectate: true }, conditions);
  }

  /** Runs for `ms`. Every viewer draws on each frame, and then `onFrame` is called. */
  async run(ms: number, onFrame?: (now: number) => void): Promise<void> {
    const end = this.now + ms;
    while (Math.min(this.#nextTick, this.#nextFrame) <= end) {
      this.time.runUntil(Math.min(this.#nextTick, this.#nextFrame));
      if (this.#nextTick <= this.#nextFrame) {
        this.#nextTick += this.tickMs;
        await this.#tick();
        continue;
      }
      this.#nextFrame += this.frameMs;
      for (const viewer of this.#viewers) if (!viewer.hidden) viewer.frame = viewer.room.frame(this.now)!;
      onFrame?.(this.now);
    }
    this.time.runUntil(end);
  }

  /** Runs until everyone has joined and has measured its link. */
  async warmUp(): Promise<void> {
    await this.run(3000);
    const late = this.#viewers.find(({ frame, hidden }) => !frame && !hidden);
    if (late) throw new Error(`a viewer has no frame: ${JSON.stringify(late.room.status)}`);
  }

  /** Starts a planned move: after `gap` ms the room is restored, runs the missed ticks and welcomes everyone. */
  move(gap = 100): void {
    this.#away = { until: this.now + gap, op: "move" };
  }

  /** Saves the state that `crash` goes back to. */
  checkpoint(): void {
    this.#requests.push({ op: "checkpoint" });
  }

  /** Starts a crash: after `gap` ms the room is back at the last checkpoint, on a new timeline. */
  crash(gap = 2000): void {
    this.#away = { until: this.now + gap, op: "crash" };
  }

  /** Frees a viewer's seat without telling it. It gets a new one when it reconnects. */
  vacate(viewer: Viewer<G>): void {
    this.#requests.push({ op: "vacate", player: viewer.frame.player });
  }

  async #tick(): Promise<void> {
    const away = this.#away;
    const step = { op: "step", ms: this.now };
    if (away) {
      if (away.op === "move") this.#requests.push(step);
      if (this.now < away.until) return;
      this.#away = undefined;
      // A gateway resends the inputs that the old worker missed, but neither commands nor acknowledgements.
      const missed = this.#requests.filter(({ op }) => op === "step" || op === "receive");
      const resent = missed.filter((r) => r.op === "step" || (away.op === "move" && isInput(r)));
      this.#requests = [...this.#requests.filter((r) => !missed.includes(r)), { op: away.op }, ...resent];
    }
    if (away?.op !== "move") this.#requests.push(step);
    const reply = await this.#core.call([...this.#requests.splice(0), { op: "emit" }]);
    this.server.tick = reply.tick;
    this.server.inputsApplied += reply.inputsApplied;
    this.server.inputsDropped += reply.inputsDropped;
    for (const output of reply.outputs ?? []) this.#sockets[output.viewer - 1]!.forward(output);
  }

  #add(options: JoinOptions<G>, conditions: Conditions): Viewer<G> {
    const link = new Link(this.time, seeded(this.#random() * 2 ** 31), conditions);
    const warnings: string[] = [];
    const tamper: Tamper = (message, direction) => (viewer.tamper ? viewer.tamper(message, direction) : message);
    let socket: GatewaySocket;
    const WebSocket = socketClass(() => {
      socket = new GatewaySocket(this.#sockets.length + 1, this.time, link, (r) => this.#requests.push(r), tamper);
      this.#sockets.push(socket);
      return socket.client;
    });
    const room = join(this.#game, {
      ...options,
      url: "http://localhost",
      token: `player${this.#viewers.length + 1}`,
      platform: {
        ...this.time.platform,
        WebSocket,
        fetch: async () => Response.json({}),
        random: this.#random,
        warn: (text) => warnings.push(text),
      },
    });
    const viewer: Viewer<G> = { room, link, warnings, frame: undefined!, hidden: false, cut: () => socket.cut() };
    this.#viewers.push(viewer);
    return viewer;
  }
}

function isInput({ message }: Request): boolean {
  return Buffer.from(message as string, "base64")[0] === 1;
}
