import { copy, type Values } from "./fields";
import { type Motion, PredictedRow } from "./predicted";
import { type Predicted, type Sample, unsentSample } from "./table";
import { textOf } from "./text";
import { roundFields, zeroFields } from "./wire/index";
import type { Field, Fields, TableSchema } from "./wire/types";

// A spawned row's key is made as in internal/engine/state/step.go.
const KEY = "spawnKey";
const MAX_SPAWNS = 16;
const KEYS = 2 ** 24 * MAX_SPAWNS;
/** Ids from here on belong to rows that the room has not confirmed. Its own have 32 bits. */
const PROVISIONAL = 2 ** 32;
/** A spawn that a correction has moved to another input is the same one, if by no more than this many ms. */
const SHIFT = 250;
/** A rule is reported once it is wrong in most of this many snapshots. */
const AUDITED = 90;

/** Whether a table's rows embed `game.Spawned`. */
export function isSpawnable({ fields }: TableSchema): boolean {
  return fields.some(({ name, owner, predict }) => name === KEY && owner && predict);
}

const keyOf = (row: PredictedRow) => row.sample.values[KEY] as number | undefined;
const isProvisional = (row: PredictedRow) => row.sample.id >= PROVISIONAL;

/** The predicted rows of one table. It keeps each the same row on the screen, from one snapshot's replay to the next. */
export class OwnRows implements Predicted {
  readonly motion: Motion;
  /** The room's rows by id, then those that pending inputs spawned, with refused ones among them. */
  rows: PredictedRow[] = [];

  readonly #tickMs: number;
  readonly #warn: (message: string) => void;
  #byDrawn = new Map<Values, PredictedRow>();
  readonly #ended = new WeakSet<Values>();
  /** Fading rows that a replay took back before the room had their input. An input still to come may spawn them after all. */
  readonly #withdrawn = new WeakSet<PredictedRow>();
  #next = 0;
  /** The newest snapshot's rows that are not predicted. */
  #others: Sample[] = [];
  /** During a replay, the rows from before it. */
  #last: PredictedRow[] = [];
  #spawns = { input: 0, count: 0 };
  readonly #audit = { checked: 0, wrong: 0, reported: false };

  constructor(motion: Motion, tickMs: number, warn: (message: string) => void) {
    this.motion = motion;
    this.#tickMs = tickMs;
    this.#warn = warn;
  }

  /** The rows that the next input moves. */
  get live(): PredictedRow[] {
    return this.rows.filter(({ removed, refused }) => !removed && !refused);
  }

  /** The whole table, as a rule reads it. */
  get values(): Values[] {
    const rows = [...this.#others.map(({ values }) => values), ...this.live.map(({ state }) => state)];
    return rows.sort((a, b) => (a.id as number) - (b.id as number));
  }

  find(drawn: Values): PredictedRow | undefined {
    return this.#byDrawn.get(drawn);
  }

  hasEnded(drawn: Values): boolean {
    return this.#ended.has(drawn);
  }

  /** Adds a row for an input, unless the input has spawned all that it may, or the table is seen to be full. */
  spawn(input: number, owner: number, given: Values): void {
    const { table } = this.motion;
    if (this.#spawns.input !== input) this.#spawns = { input, count: 0 };
    const index = this.#spawns.count++;
    if (index >= MAX_SPAWNS || this.#others.length + this.live.length >= table.cap) return;
    const serial = input * MAX_SPAWNS + index;
    const values = copy(table.fields, given, zeroFields(table));
    Object.assign(values, { id: PROVISIONAL + serial, owner, [KEY]: (serial % KEYS) + 1 });
    const row = new PredictedRow(this.motion, unsentSample(table, values));
    // The room holds the fields as they were given, but sends them rounded.
    roundFields(table.fields, values as Fields);
    const early = this.#nearest(
      row,
      this.rows.filter((other) => this.#withdrawn.has(other) && !other.removed),
    );
    if (early) {
      this.rows.splice(this.rows.indexOf(early), 1);
      row.follow(early);
    }
    this.rows.push(row);
  }

  /** Starts a replay from `own`, which are some of a snapshot's `samples`. `next` is the first input that it lacks. */
  restart(samples: Sample[], own: Sample[], next: number): void {
    this.#next = next;
    const predicted = new Set(own);
    this.#last = this.rows;
    this.#others = samples.filter((sample) => !predicted.has(sample));
    this.#spawns.input = 0;
    this.rows = own.map((sample) => new PredictedRow(this.motion, sample));
  }

  /** Ends a replay: each row takes over from the one that stood for it. Returns whether the prediction was wrong. */
  settle(): boolean {
    const pairs = this.#pair();
    let mistake: string | undefined;
    let wrong = false;
    for (const [row, last] of pairs) {
      row.origin = isProvisional(last) ? row.sample : last.origin;
      const field = row.follow(last);
      if (field) mistake ??= describe(field, last.state, row.state);
      wrong ||= row.removed !== last.removed;
    }
    const followed = new Set(pairs.values());
    for (const last of this.#last) if (!followed.has(last) && this.#end(last)) wrong = true;
    this.#last = [];
    this.#byDrawn = new Map(this.rows.map((row) => [row.sample.drawn, row]));
    if (pairs.size) this.#check(mistake);
    return wrong || !!mistake;
  }

  /** Finds, for each row, the one from before the replay that it continues. */
  #pair(): Map<PredictedRow, PredictedRow> {
    const pairs = new Map<PredictedRow, PredictedRow>();
    const spawned = new Map(this.#last.filter(isProvisional).map((row) => [keyOf(row)!, row]));
    const take = (row: PredictedRow, key: number) => {
      const last = spawned.get(key);
      if (last) pairs.set(row, last);
      return spawned.delete(key);
    };
    const newcomers: PredictedRow[] = [];
    for (const row of this.rows) {
      const [known, key] = [this.find(row.sample.drawn), keyOf(row)];
      if (known) pairs.set(row, known);
      else if (key && !take(row, key)) newcomers.push(row);
    }
    // A lost input or a filler moves the end of a cooldown, and with it the shots that follow.
    for (const row of newcomers) {
      const last = this.#nearest(
        row,
        [...spawned.values()].filter(({ refused }) => !refused),
      );
      if (last) take(row, keyOf(last)!);
    }
    return pairs;
  }

  /** Returns the candidate that was spawned nearest in time to `row`, if it is near enough to be the same shot. */
  #nearest(row: PredictedRow, candidates: PredictedRow[]): PredictedRow | undefined {
    let nearest: PredictedRow | undefined;
    let least = (SHIFT / this.#tickMs) * MAX_SPAWNS;
    for (const candidate of candidates) {
      const apart = Math.abs(keyOf(candidate)! - keyOf(row)!);
      const distance = Math.min(apart, KEYS - apart);
      if (distance < least) [nearest, least] = [candidate, distance];
    }
    return nearest;
  }

  /** Deals with a row that nothing continues. Returns whether that is a new refusal. */
  #end(row: PredictedRow): boolean {
    const { drawn } = row.sample;
    if (!isProvisional(row)) {
      if (!this.#others.some((other) => other.drawn === drawn)) this.#ended.add(drawn);
      return false;
    }
    if (row.removed) return false;
    this.rows.push(row);
    if (row.refused) return false;
    row.refuse();
    if (row.sample.id >= PROVISIONAL + this.#next * MAX_SPAWNS) this.#withdrawn.add(row);
    return true;
  }

  #check(mistake: string | undefined): void {
    const audit = this.#audit;
    if (++audit.checked > AUDITED) audit.checked = audit.wrong = 0;
    if (!mistake || ++audit.wrong < AUDITED * 0.75 || audit.reported) return;
    audit.reported = true;
    this.#warn(
      `the predictor of ${this.motion.table.name} keeps disagreeing with the server: ${mistake} after a snapshot. It must do exactly what the room does.`,
    );
  }
}

function describe({ name }: Field, ours: Values, theirs: Values): string {
  return `${name} was ${textOf(ours[name])}, and is ${textOf(theirs[name])}`;
}
