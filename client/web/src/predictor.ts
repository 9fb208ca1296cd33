import { type Channel, channelsOf, copy, difference, positionOf, read, type Values, write } from "./fields";
import type { Controls, Step } from "./game";
import type { Predicted, Sample } from "./table";
import { roundFields } from "./wire/index";
import type { Field, Fields, TableSchema } from "./wire/types";

/** The time constant, in ms, with which a correction fades. */
const FADE = 50;
/** A rule is reported once it is wrong in most of this many snapshots. */
const AUDITED = 90;

/** A game's predicted rule, with its types erased. */
export type Rule = (row: Values, input: Values, step: Step) => void;

/** One channel's way from the predicted state to the screen. */
interface Smoothing extends Channel {
  /** Whether it is an axis of the row's position. */
  readonly places: boolean;
  /** How far the last step moved it. */
  stride: number;
  /** What is left to fade of past corrections. */
  offset: number;
}

/** Runs the player's own row in one table ahead of the server, and hides the corrections. */
export class Predictor implements Predicted {
  sample: Sample | undefined;
  teleported = false;

  readonly #table: TableSchema;
  readonly #rule: Rule;
  readonly #fields: Field[];
  readonly #channels: Smoothing[];
  readonly #plane: Channel[];
  readonly #speed: number;
  readonly #snap: number;
  readonly #tolerance: number;
  readonly #warn: (message: string) => void;
  readonly #step: { -readonly [K in keyof Step]: Step[K] };

  #state: Values = {};
  /** x and y before each step since the newest snapshot. */
  #path: number[] = [];
  /** Whether the last step teleported. */
  #jumped = false;
  /** The share of the last step that is drawn. */
  #phase = 1;
  #audit = { checked: 0, wrong: 0, reported: false };

  constructor(
    table: TableSchema,
    rule: Rule,
    dt: number,
    tuning: Controls["correction"],
    warn: (message: string) => void,
  ) {
    const position = positionOf(table);
    const { min = 0, max = Infinity } = position[0]?.field ?? {};
    this.#table = table;
    this.#rule = rule;
    this.#fields = table.fields.filter((field) => field.predict);
    this.#channels = channelsOf(this.#fields).map((channel) => {
      return { ...channel, places: position.some(({ field }) => field === channel.field), stride: 0, offset: 0 };
    });
    this.#plane = position.slice(0, 2);
    this.#speed = tuning?.speed ?? (max - min) / 4;
    this.#snap = tuning?.snap ?? this.#speed;
    this.#tolerance = tuning?.tolerance ?? 0;
    this.#warn = warn;
    this.#step = { dt, world: {}, replay: false, teleport: () => void (this.teleported = this.#jumped = true) };
  }

  /** Applies a new input. */
  step(input: Values): void {
    if (!this.sample) return;
    const before = copy(this.#fields, this.#state, {});
    this.#apply(input, false);
    for (const channel of this.#channels) channel.stride = difference(channel, before, this.#state);
    if (this.#jumped) this.#cut();
  }

  /** Draws the row where its last step left it, as when no new step is coming. */
  hold(): void {
    for (const channel of this.#channels) channel.stride = 0;
  }

  /** Starts again from a snapshot and replays the inputs that it lacks. Returns whether the prediction was wrong. */
  reconcile(sample: Sample | undefined, world: Values, pending: readonly Values[]): boolean {
    const [last, predicted, teleported] = [this.sample, this.#state, this.teleported];
    this.sample = sample;
    if (!sample) return false;
    this.#state = { ...sample.values, ...copy(this.#table.fields, sample.values, {}) };
    this.#step.world = world;
    this.#path = [];
    this.teleported = false;
    for (const input of pending) this.#apply(input, true);

    const wrong =
      last?.drawn === sample.drawn && this.#fields.find(({ name }) => !same(predicted[name], this.#state[name]));
    if (last?.drawn !== sample.drawn || (wrong && last.cuts !== sample.cuts)) {
      this.#cut();
      return false;
    }
    const misses = this.#channels.map((channel) => (channel.places ? difference(channel, this.#state, predicted) : 0));
    const mistake = wrong && Math.hypot(...misses) >= this.#tolerance ? wrong : undefined;
    this.#check(mistake, predicted);
    if (!wrong) return false;
    for (const channel of this.#channels) channel.offset += difference(channel, this.#state, predicted);
    if (teleported || this.teleported || this.#error() > this.#snap) this.#cut();
    return !!mistake;
  }

  /** Moves on to a frame, `elapsed` ms after the last, that is the share `phase` of a tick past the last step. */
  fade(elapsed: number, phase: number): void {
    this.#phase = phase;
    const share = 1 - Math.exp(-elapsed / FADE);
    const limited = Math.min(share, (this.#speed * elapsed) / 1000 / this.#error() || 0);
    for (const channel of this.#channels) channel.offset *= 1 - (channel.places ? limited : share);
  }

  draw(out: Values, ahead: number[]): void {
    copy(this.#fields, this.#state, out);
    for (const channel of this.#channels) {
      write(out, channel, read(out, channel) - channel.stride * (1 - this.#phase) + channel.offset);
    }
    // The offset is spread along the path, so that a trail bends towards the drawn head and has no kink.
    const offsets = this.#plane.map((axis) =>
      this.#channels.find((c) => c.field === axis.field && c.axis === axis.axis),
    );
    this.#path.forEach((at, i) => ahead.push(at + ((offsets[i % 2]?.offset ?? 0) * (i - (i % 2))) / this.#path.length));
  }

  #apply(input: Values, replay: boolean): void {
    for (const channel of this.#plane) this.#path.push(read(this.#state, channel));
    this.#jumped = false;
    this.#step.replay = replay;
    this.#rule(this.#state, input, this.#step);
    roundFields(this.#fields, this.#state as Fields);
    if (this.#jumped) this.#path = [];
  }

  /** The length of the position's offset. */
  #error(): number {
    return Math.sqrt(this.#channels.reduce((sum, { places, offset }) => (places ? sum + offset * offset : sum), 0));
  }

  #cut(): void {
    for (const channel of this.#channels) channel.stride = channel.offset = 0;
  }

  #check(wrong: Field | undefined, predicted: Values): void {
    const audit = this.#audit;
    if (++audit.checked > AUDITED) audit.checked = audit.wrong = 0;
    if (!wrong || ++audit.wrong < AUDITED * 0.75 || audit.reported) return;
    audit.reported = true;
    const [ours, theirs] = [predicted, this.#state].map((state) => JSON.stringify(state[wrong.name]));
    this.#warn(
      `the predictor of ${this.#table.name} keeps disagreeing with the server: ${wrong.name} was ${ours}, and is ${theirs} after a snapshot. It must do exactly what Apply does.`,
    );
  }
}

function same(a: unknown, b: unknown): boolean {
  return a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));
}
