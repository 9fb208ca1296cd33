import type { Stats, Welcome } from "./api";
import type { LocalAim } from "./aim";
import { copy, type Values } from "./fields";
import type { Controls, Frame } from "./game";
import type { Inputs, Pending } from "./inputs";
import { Pacer } from "./pacer";
import { Predictor, type Rule } from "./predictor";
import { Scene } from "./scene";
import { Decoder, encodeInput, roundFields, zeroFields } from "./wire/index";
import type { Fields, Schema } from "./wire/types";

/** How far, in ms beyond the round trip, prediction runs without a snapshot before the row stands still. */
const MAX_UNCONFIRMED = 1000;

/** What a stream shares with the streams before and after it. */
export interface Seat {
  readonly controls: Controls;
  readonly inputs: Inputs;
  readonly aim: LocalAim;
  readonly stats: { -readonly [K in keyof Stats]: number };
  send(message: Uint8Array): void;
  warn(message: string): void;
}

/** Turns snapshots into frames and controls into inputs, for one schema, seat and timeline. */
export class Stream {
  readonly schema: Schema;

  readonly #seat: Seat;
  readonly #player: number | undefined;
  readonly #tickMs: number;
  readonly #decoder: Decoder;
  readonly #scene: Scene;
  readonly #pacer: Pacer;
  readonly #predictors = new Map<string, Predictor>();
  readonly #frame: { world: Values; player: number | undefined; me: Record<string, Values | undefined>; tick: number };
  #lastFrame = -Infinity;

  constructor(seat: Seat, schema: Schema, { player, tickRate }: Welcome) {
    this.schema = schema;
    this.#seat = seat;
    this.#player = player;
    this.#tickMs = 1000 / tickRate;
    this.#decoder = new Decoder(schema);
    this.#scene = new Scene(schema, this.#tickMs);
    this.#pacer = new Pacer(this.#tickMs);
    this.#frame = { world: this.#scene.world, player, me: {}, tick: 0 };
    const { predict = {}, correction } = seat.controls;
    for (const table of player ? schema.tables : []) {
      const rule = (predict as Record<string, Rule | undefined>)[table.name];
      if (!rule) continue;
      if (!table.fields.some((field) => field.predict)) seat.warn(`no field of ${table.name} is tagged predict`);
      else this.#predictors.set(table.name, new Predictor(table, rule, 1 / tickRate, correction, seat.warn));
    }
  }

  /** The tick of the last frame, which is -1 before the first. */
  get drawnTick(): number {
    return this.#lastFrame === -Infinity ? -1 : this.#frame.tick;
  }

  /** Returns the tick of the first snapshot that shows what happened in `tick`. */
  snapshotFor(tick: number): number {
    const { interval } = this.#scene.clock;
    return Math.ceil(tick / interval) * interval;
  }

  /** Goes on after a welcome. On a new socket the inputs that may have been lost with the old one are sent again. */
  resume(newSocket: boolean, now: number): void {
    this.#pacer.forget();
    if (newSocket) for (const input of this.#seat.inputs.recent(now)) this.#send(input);
  }

  /** Takes a snapshot. It throws a WireError if that is damaged. */
  receive(message: Uint8Array, now: number): void {
    if (!this.#decoder.decode(message)) return;
    const { world, samples } = this.#scene.add(this.#decoder, now);
    if (!this.#player) return;

    const { inputs, aim, stats } = this.#seat;
    const applied = inputs.acknowledge(this.#decoder.header.input);
    if (applied) {
      stats.inputLatency = now - applied.sentAt;
      this.#pacer.report(this.#decoder.header.lead, applied.gained, now);
    }
    aim.observe(this.#own(world, {}));
    const pending = inputs.pending.slice(0, this.#horizon()).map(({ values }) => values);
    for (const [name, predictor] of this.#predictors) {
      const sample = samples[name]!.find(({ values }) => values.owner === this.#player);
      if (predictor.reconcile(sample, world, pending)) stats.corrections++;
    }
  }

  /** Sends the inputs that are due, if `playing`, and draws a frame, unless no snapshot has come yet. */
  frame(now: number, playing: boolean): Frame | undefined {
    if (!this.#scene.newest) return undefined;
    const { controls, aim, stats } = this.#seat;
    const scene = this.#scene;
    const elapsed = Math.max(now - this.#lastFrame, 0);
    if (this.#lastFrame === -Infinity) scene.draw(now, this.#predictors); // The first input needs a tick on screen.
    this.#lastFrame = Math.max(now, this.#lastFrame);

    if (playing && this.#player && controls.input) {
      for (let due = this.#pacer.advance(elapsed); due > 0; due--) this.#tick(controls.input, now);
    }
    for (const predictor of this.#predictors.values()) predictor.fade(elapsed, this.#pacer.phase);
    scene.draw(now, this.#predictors);
    if (this.#player) aim.draw(this.#own(scene.world, this.#frame.me));

    if (scene.dry) stats.extrapolated++;
    stats.delay = scene.clock.delay;
    stats.jitter = scene.clock.jitter;
    this.#frame.tick = scene.tick;
    return this.#frame;
  }

  #tick(read: NonNullable<Controls["input"]>, now: number): void {
    const { inputs, aim } = this.#seat;
    const { input } = this.schema;
    const values = copy(input.fields, read(aim.values) as Values, zeroFields(input));
    roundFields(input.fields, values as Fields);
    this.#send(inputs.add({ values, seen: this.#scene.seen, sentAt: now, gained: this.#pacer.gained }));
    for (const predictor of this.#predictors.values()) {
      if (inputs.pending.length <= this.#horizon()) predictor.step(values);
      else predictor.hold();
    }
  }

  #send({ number, seen, values }: Pending): void {
    this.#seat.send(encodeInput(this.schema, number, seen, values as Fields));
  }

  /** How many pending inputs are predicted. */
  #horizon(): number {
    return Math.ceil((this.#seat.stats.roundTrip + MAX_UNCONFIRMED) / this.#tickMs);
  }

  /** Fills `rows` with the player's first row in each table of `world`. */
  #own(world: Values, rows: Record<string, Values | undefined>): Record<string, Values | undefined> {
    for (const { name } of this.schema.tables) {
      rows[name] = (world[name] as Values[]).find(({ owner }) => owner === this.#player);
    }
    return rows;
  }
}
