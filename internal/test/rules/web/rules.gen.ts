// Code generated from the game's Predict methods. DO NOT EDIT.

import type { Grid, Row, RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  carts: cartPredict,
  probes(row: Probe, input, step) {
    probePredict(row, input, step);
    row.mood = go.saturate(seasonNames, row.mood);
    for (const i0 of row.moods.keys()) {
      row.moods[i0] = go.saturate(seasonNames, row.moods[i0]);
    }
    for (const i0 of row.recent.keys()) {
      row.recent[i0] = go.saturate(seasonNames, row.recent[i0]);
    }
    for (const i0 of row.bag.keys()) {
      row.bag[i0].mood = go.saturate(seasonNames, row.bag[i0].mood);
    }
    for (const i0 of row.queue.keys()) {
      row.queue[i0].mood = go.saturate(seasonNames, row.queue[i0].mood);
    }
  },
};

const seasonNames = ["calm", "keen", "wild"];
export const Wall: number = 2;
const tilesNames = ["floor", "mud", "wall"];
export const calm: number = 0;
export const wild: number = 2;
export const keen: number = 1;
/** turnHigh is the float64 nearest to a whole turn. */
export const turnHigh: number = 6.283185307179586;
export const quarterLow: number = 2.0222662487959506e-21;
export const quarterMid: number = 6.077100506303966e-11;
export const quarterHigh: number = 1.5707963267341256;

/** Predict drives the cart. */
export function cartPredict(c: Cart, input: Input, s: RuleStep<Types>): void {
  const w = s.world;
  c.heading += input.turn * 3 * s.dt;
  c.speed += (input.pedal * go.lookUp(topSpeed, tileAt(w, c.x, c.y), 0)[0] - c.speed) * w.grip * s.dt;
  const x = c.x + Cos(c.heading) * c.speed * s.dt;
  const y = c.y + Sin(c.heading) * c.speed * s.dt;
  if (tileAt(w, x, y) === Wall) {
    c.speed = 0;
    return;
  }
  c.x = x;
  c.y = y;
}

export function probePredict(p: Probe, input: Input, s: RuleStep<Types>): void {
  const w = s.world;
  const before = copyProbe(p);
  readSelf(p);
  readGrids(p, w);
  readTables(p, w);
  fold(p, [go.numberOf(seasonNames, w.season), w.prize.count, go.at(w.tolls, roll(p, w.tolls.length)), go.trunc(input.stick.x * 4)]);
  p.clock = go.int(Math.max(p.clock, w.started) + 33);
  for (const key of input.keys) {
    fold(p, [key]);
  }
  changeLists(p, input, copyItem(w.prize));
  if (!go.equal(before.bag, p.bag, (a, b) => equalItem(a, b)) || go.equal(before.moods, p.moods)) {
    p.gauge.level = Math.fround(p.gauge.level + Math.fround(0.10000000149011612 * Math.fround(input.pedal)));
  }
}

export function tileAt(w: World, x: number, y: number): number {
  return go.numberOf(tilesNames, go.tile(w.tiles, go.trunc(x), go.trunc(y), "floor"));
}

/**
 * Cos is [math.Cos] with the same bits on every processor and in a page. It is
 * within 4e-16 of the truth while |x| is at most 1e15.
 */
export function Cos(x: number): number {
  return shiftedSine(x, 1);
}

/**
 * Sin is [math.Sin] with the same bits on every processor and in a page. It is
 * within 4e-16 of the truth while |x| is at most 1e15.
 */
export function Sin(x: number): number {
  if (x === 0) {
    return x;
  }
  return shiftedSine(x, 0);
}

export function readSelf(p: Probe): void {
  fold(p, [go.numberOf(seasonNames, p.mood), go.trunc(p.drift.x * 8), go.trunc(p.drift.y * 8), go.trunc(Math.fround(p.gauge.level * 128)), go.rem(p.clock, 1000)]);
  for (const item of p.moods.slice()) {
    const m = go.numberOf(seasonNames, item);
    fold(p, [m]);
  }
  for (const item of p.recent) {
    const m = go.numberOf(seasonNames, item);
    fold(p, [m]);
  }
  for (const items of [p.bag, p.queue]) {
    for (const item of items) {
      const it = copyItem(item);
      fold(p, [go.numberOf(seasonNames, it.mood), it.count]);
    }
  }
}

export function readGrids(p: Probe, w: World): void {
  const [columns, rows] = [8, 4];
  const x = roll(p, columns);
  const y = roll(p, rows);
  if (go.tile(w.lit, x, y, false)) {
    fold(p, [go.tile(w.depths, x, y, 0), go.trunc(go.vector(w.wind, x, y).x * 2)]);
  } else {
    const heat: { value: number } = { value: go.cell(w.heat, x, y) };
    if (heat.value > 1) {
      setVec(p.drift, go.vector(w.wind, x, y));
    }
  }
}

export function readTables(p: Probe, w: World): void {
  const id = roll(p, 8) >>> 0;
  const d = go.find(w.doors, "id", id);
  if (d !== null && d.mood !== "calm") {
    fold(p, [d.width]);
  }
  const owner = (go.find(w.doors, "id", id)?.owner ?? 0);
  fold(p, [w.doors.length, 16, owner, (go.find(w.doors, "owner", owner)?.id ?? 0)]);
  const d2 = go.find(w.doors, "owner", owner);
  if (d2 !== null) {
    fold(p, [d2.width]);
  }
  for (const d3 of w.doors) {
    const id2 = d3.id;
    fold(p, [id2, go.numberOf(seasonNames, d3.mood)]);
  }
  for (const row of go.ownedBy(w.doors, owner)) {
    const id2 = row.id;
    fold(p, [id2]);
  }
}

export function roll(p: Probe, sides: number): number {
  fold(p, [1]);
  return go.rem(p.seed >>> 8, sides);
}

export function fold(p: Probe, values: number[]): void {
  for (const v of values) {
    p.seed = Math.imul((p.seed ^ (v >>> 0)) >>> 0, 16777619) >>> 0;
    p.seed = (p.seed ^ (p.seed >>> 13)) >>> 0;
  }
}

export function changeLists(p: Probe, input: Extras, prize: Item): void {
  // An enum may pass its last name for a moment, and one that stays there is rounded back.
  p.mood = go.nameOf(seasonNames, (go.numberOf(seasonNames, p.mood) + 1) & 255);
  if (go.numberOf(seasonNames, p.mood) > wild && input.wish !== "wild") {
    p.mood = input.wish;
  }
  const moods = p.moods.map((item) => go.numberOf(seasonNames, item));
  [moods[0], moods[2]] = [(moods[2] + 1) & 255, go.numberOf(seasonNames, input.wish)];
  go.copy(p.moods, moods.map((item) => go.nameOf(seasonNames, item)));
  p.recent = go.append(p.recent, [p.mood]);
  if (p.recent.length > 3) {
    p.recent = go.slice(p.recent, 2);
  }
  const i = roll(p, 4);
  const j = roll(p, 4);
  const [value, value2] = [copyItem(go.at(p.bag, j)), copyItem(input.gift)];
  setItem(go.at(p.bag, i), value);
  setItem(go.at(p.bag, j), value2);
  const slot = go.at(p.bag, j);
  slot.count = go.int(slot.count + i);
  let kept = go.slice(p.queue, 0, 0);
  for (const item of p.queue) {
    const it = copyItem(item);
    it.count = go.int(it.count - 1);
    if (it.count > 0) {
      kept = go.append(kept, [copyItem(it)], copyItem, setItem);
    }
  }
  p.queue = kept;
  const tag = slot.mood;
  if (tag === "keen") {
    p.queue = go.append(go.slice(p.queue, 0, Math.min(p.queue.length, 3)), [copyItem(prize), copyItem(slot)], copyItem, setItem);
  } else if (tag === "wild") {
    fold(p, [p.queue.length, go.numberOf(seasonNames, go.at(p.recent, 0))]);
  }
}

/** shiftedSine returns the sine of x plus a number of quarter turns. */
export function shiftedSine(x: number, quarters: number): number {
  if (Number.isNaN(x) || go.isInf(x, 0)) {
    return NaN;
  }
  let excess = 0;
  if (Math.abs(x) > 1048576) {
    // Mod is exact, but the turns that it takes away are each a little short.
    const rest = go.mod(x, turnHigh);
    [x, excess] = [rest, go.mod((x - rest) * 3.8981718325193755e-17 /* 2 * math.Pi / turnHigh - 1 */, turnHigh)];
  }
  const k = Math.floor(mulAdd(x - excess, 0.6366197723675814 /* 2 / math.Pi */, 0.5));
  x = mulAdd(-k, quarterLow, mulAdd(-k, quarterMid, mulAdd(-k, quarterHigh, x) - excess));
  quarters = go.int(quarters + go.trunc(k));
  // The Taylor series of the sine for an even quarter, and of the cosine for an odd one.
  const square = x * x;
  let sum = 1;
  for (let n = go.int(18 - (quarters & 1)); n > 2; n -= 2) {
    sum = 1 - square * sum / mulAdd(n, n, n);
  }
  if ((quarters & 1) === 0) {
    sum = x - x * square * sum / 6;
  } else {
    sum = mulAdd(square * sum, -0.5, 1);
  }
  if ((quarters & 2) !== 0) {
    return -sum;
  }
  return sum;
}

/** mulAdd returns a*b + c, rounded twice. */
export function mulAdd(a: number, b: number, c: number): number {
  return a * b + c;
}

/** probe folds all that it reads into Seed, so that any difference from the room is a correction. */
export interface Probe {
  seed: number;
  clock: number;
  mood: string;
  moods: string[];
  recent: string[];
  bag: Item[];
  queue: Item[];
  drift: Vec;
  gauge: Gauge;
  badge: bigint;
}

/** Cart is what a player drives. */
export interface Cart {
  x: number;
  y: number;
  heading: number;
  speed: number;
  crashes: number;
}

/** Input is what a driver does. */
export interface Input {
  turn: number;
  pedal: number;
  wish: string;
  stick: Vec;
  keys: number[];
  gift: Item;
}

/** World is the cave. */
export interface World {
  tiles: { width: number; height: number; at(x: number, y: number): string | undefined };
  grip: number;
  doors: readonly (Row & Door)[];
  depths: { width: number; height: number; at(x: number, y: number): number | undefined };
  lit: { width: number; height: number; at(x: number, y: number): boolean | undefined };
  heat: Grid;
  wind: Grid;
  season: string;
  prize: Item;
  tolls: number[];
  started: number;
}

export interface Item {
  mood: string;
  count: number;
}

export interface Vec {
  x: number;
  y: number;
}

export interface Gauge {
  level: number;
  limit: number;
}

export interface Door {
  width: number;
  mood: string;
}

export interface Extras {
  wish: string;
  stick: Vec;
  keys: number[];
  gift: Item;
}

function copyProbe(from: Probe): Probe {
  return {
    seed: from.seed,
    clock: from.clock,
    mood: from.mood,
    moods: from.moods.slice(),
    recent: from.recent,
    bag: from.bag.map(copyItem),
    queue: from.queue,
    drift: copyVec(from.drift),
    gauge: copyGauge(from.gauge),
    badge: from.badge,
  };
}

function copyItem(from: Item): Item {
  return { mood: from.mood, count: from.count };
}

function equalItem(a: Item, b: Item): boolean {
  return a.mood === b.mood && a.count === b.count;
}

function copyVec(from: Vec): Vec {
  return { x: from.x, y: from.y };
}

function copyGauge(from: Gauge): Gauge {
  return { level: from.level, limit: from.limit };
}

function setVec(to: Vec, from: Vec): void {
  to.x = from.x;
  to.y = from.y;
}

function setItem(to: Item, from: Item): void {
  to.mood = from.mood;
  to.count = from.count;
}

/** What Go does and JavaScript does not. */
const go = {
  /** Checks a 64-bit integer, which is exact here only within ±2^53. Adding 0 turns -0 into 0. */
  int(x: number): number {
    if (Math.abs(x) <= Number.MAX_SAFE_INTEGER) return x + 0;
    throw new RangeError("an integer in a rule is past 2^53: use int32 or uint32, which wrap");
  },

  /** Converts a float to an integer. Out of range, Go's result depends on the processor. */
  trunc(x: number, min = -Number.MAX_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER): number {
    const whole = Math.trunc(x) + 0;
    if (whole >= min && whole <= max) return whole;
    throw new RangeError(`${x} does not fit the integer that a rule converts it to`);
  },

  rem(a: number, b: number): number {
    if (b === 0) throw new RangeError("integer divide by zero");
    return (a % b) + 0;
  },

  mod(x: number, y: number): number {
    return x % y;
  },

  isInf(x: number, sign: number): boolean {
    return (sign >= 0 && x === Infinity) || (sign <= 0 && x === -Infinity);
  },

  index(i: number, length: number): number {
    if (i >= 0 && i < length) return i;
    throw new RangeError(`index out of range [${i}] with length ${length}`);
  },

  at<T>(list: readonly T[], i: number): T {
    return list[go.index(i, list.length)]!;
  },

  equal<T>(a: readonly T[], b: readonly T[], same = (x: T, y: T): boolean => x === y): boolean {
    return a.every((x, i) => same(x, b[i]!));
  },

  /** Structs and arrays come with `set`, which overwrites one in place, since there may be pointers to it. */
  copy<T>(to: T[], from: readonly T[], set?: (to: T, from: T) => void): number {
    const items = from.slice(0, to.length);
    items.forEach((item, i) => (set ? set(to[i]!, item) : (to[i] = item)));
    return items.length;
  },

  /** Where each slice that was cut from another starts in the array that they share. */
  cuts: new WeakMap<object, [array: unknown[], start: number]>(),

  slice<T>(list: T[], low: number, high = list.length): T[] {
    const [array, start] = go.cuts.get(list) ?? [list, 0];
    go.index(low, go.index(high, array.length - start + 1) + 1);
    const cut: T[] = [];
    for (let i = start + low; i < start + high; i++) {
      const element = { get: () => array[i], set: (value: T) => (array[i] = value) };
      Object.defineProperty(cut, cut.length, { ...element, enumerable: true, configurable: true });
    }
    go.cuts.set(cut, [array, start + low]);
    return cut;
  },

  append<T>(list: T[], items: readonly T[], copy = (x: T): T => x, set?: (to: T, from: T) => void): T[] {
    const [array, start] = go.cuts.get(list) ?? [list, 0];
    if (start + list.length + items.length > array.length) return [...list.map(copy), ...items];
    const longer = go.slice(list, 0, list.length + items.length);
    go.copy(go.slice(longer, list.length), items, set);
    return longer;
  },

  lookUp<K, V>(map: ReadonlyMap<K, V>, key: K, zero: V): [value: V, found: boolean] {
    return map.has(key) ? [map.get(key)!, true] : [zero, false];
  },

  /** An enum is held as its name. A number that has none goes after a bar, which no name has. */
  nameOf(names: readonly string[], n: number): string {
    return names[n] ?? `|${n}`;
  },

  numberOf(names: readonly string[], name: string): number {
    return name[0] === "|" ? Number(name.slice(1)) : names.indexOf(name);
  },

  /** Gives a number without a name the nearest, as the room does after a step. */
  saturate(names: readonly string[], name: string): string {
    return names[Math.min(Math.max(go.numberOf(names, name), 0), names.length - 1)]!;
  },

  /** Returns the first row that has a value in a field, or null. As in Go, the owner 0 finds none. */
  find<T extends Row>(rows: readonly T[], field: "id" | "owner", value: number): T {
    return (value !== 0 && rows.find((row) => row[field] === value)) || null!;
  },

  ownedBy<T extends Row>(rows: readonly T[], owner: number): T[] {
    return rows.filter((row) => row.owner === owner);
  },

  /** A tile that the viewer has not been sent reads as zero. */
  tile<T>(
    grid: { width: number; height: number; at(x: number, y: number): T | undefined },
    x: number,
    y: number,
    zero: T,
  ): T {
    return grid.at(go.index(x, grid.width), go.index(y, grid.height)) ?? zero;
  },

  cell(grid: Grid, x: number, y: number, channel = 0): number {
    return grid.values[(go.index(y, grid.height) * grid.width + go.index(x, grid.width)) * grid.channels + channel]!;
  },

  vector(grid: Grid, x: number, y: number): { x: number; y: number } {
    return { x: go.cell(grid, x, y), y: go.cell(grid, x, y, 1) };
  },
};

export const topSpeed: ReadonlyMap<number, number> = new Map<number, number>([[0, 16], [1, 5]]);
