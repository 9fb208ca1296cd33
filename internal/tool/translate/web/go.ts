// The translator copies the members that a rule uses into its output. A blank line ends each.
import type { Grid, Row } from "roomtide";

/** What Go does and JavaScript does not. */
export const go = {
  /** Checks a 64-bit integer, which is exact here only within ±2^53. Adding 0 turns -0 into 0. */
  int(x: number): number {
    if (Math.abs(x) <= Number.MAX_SAFE_INTEGER) return x + 0;
    throw new RangeError("an integer in a rule is past 2^53: use int32 or uint32, which wrap");
  },

  uint(x: number): number {
    if (x >= 0) return go.int(x);
    throw new RangeError("an unsigned 64-bit integer in a rule is below 0: use int, or uint32, which wraps");
  },

  /** Converts a float to an integer. Out of range, Go's result depends on the processor. */
  trunc(x: number, min = -Number.MAX_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER): number {
    const whole = Math.trunc(x) + 0;
    if (whole >= min && whole <= max) return whole;
    throw new RangeError(`${x} does not fit the integer that a rule converts it to`);
  },

  div(a: number, b: number): number {
    return (a - go.rem(a, b)) / b + 0;
  },

  rem(a: number, b: number): number {
    if (b === 0) throw new RangeError("integer divide by zero");
    return (a % b) + 0;
  },

  shl(a: number, n: number): number {
    if (n < 0) throw new RangeError("negative shift amount");
    return n < 64 ? a * go.twoTo(n) : 0;
  },

  shr(a: number, n: number): number {
    return Math.floor(a / go.shl(1, Math.min(n, 63)));
  },

  and(a: number, b: number): number {
    return go.join(go.high(a) & go.high(b), a & b);
  },

  andNot(a: number, b: number): number {
    return go.join(go.high(a) & ~go.high(b), a & ~b);
  },

  or(a: number, b: number): number {
    return go.join(go.high(a) | go.high(b), a | b);
  },

  xor(a: number, b: number): number {
    return go.join(go.high(a) ^ go.high(b), a ^ b);
  },

  high(x: number): number {
    return Math.floor(x / 0x100000000);
  },

  join(high: number, low: number): number {
    return go.int(high * 0x100000000 + (low >>> 0));
  },

  bits: new DataView(new ArrayBuffer(8)),

  twoTo(n: number): number {
    go.bits.setUint32(0, (n + 1023) << 20);
    go.bits.setUint32(4, 0);
    return go.bits.getFloat64(0);
  },

  frexp(x: number): [fraction: number, exponent: number] {
    if (x === 0 || !Number.isFinite(x)) return [x, 0];
    const lift = Math.abs(x) < go.twoTo(-1022) ? 52 : 0;
    const normal = x * go.twoTo(lift);
    go.bits.setFloat64(0, normal);
    const top = go.bits.getUint16(0);
    go.bits.setUint16(0, (top & 0x800f) | 0x3fe0);
    return [go.bits.getFloat64(0), ((top >> 4) & 0x7ff) - 1022 - lift];
  },

  ldexp(x: number, n: number): number {
    const [fraction, exponent] = go.frexp(x);
    const total = Math.min(Math.max(exponent + n, -1100), 1100);
    return fraction * go.twoTo(total >> 1) * go.twoTo(total - (total >> 1));
  },

  mod(x: number, y: number): number {
    return x % y;
  },

  modf(x: number): [whole: number, fraction: number] {
    return [Math.trunc(x), x % 1];
  },

  remainder(x: number, y: number): number {
    const size = Math.abs(y);
    const twice = Math.abs(x) % (size + size);
    const odd = twice >= size;
    let rest = odd ? twice - size : twice;
    if (rest > size - rest || (odd && rest === size - rest)) rest -= size;
    return x < 0 || Object.is(x, -0) ? -rest : rest;
  },

  /** Rounds a half away from zero, where Math.round rounds it up. */
  round(x: number): number {
    return x < 0 ? -Math.round(-x) : Math.round(x);
  },

  roundToEven(x: number): number {
    return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
  },

  signbit(x: number): boolean {
    if (Number.isNaN(x)) throw new RangeError("a rule takes the sign of NaN, which depends on the processor");
    return x < 0 || Object.is(x, -0);
  },

  copysign(x: number, sign: number): number {
    return go.signbit(sign) ? -Math.abs(x) : Math.abs(x);
  },

  inf(sign: number): number {
    return sign < 0 ? -Infinity : Infinity;
  },

  isInf(x: number, sign: number): boolean {
    return (sign >= 0 && x === Infinity) || (sign <= 0 && x === -Infinity);
  },

  /** As math.Max, in which infinity wins over NaN. */
  max(a: number, b: number): number {
    return a === Infinity || b === Infinity ? Infinity : Math.max(a, b);
  },

  min(a: number, b: number): number {
    return -go.max(-a, -b);
  },

  index(i: number, length: number): number {
    if (i >= 0 && i < length) return i;
    throw new RangeError(`index out of range [${i}] with length ${length}`);
  },

  at<T>(list: readonly T[], i: number): T {
    return list[go.index(i, list.length)]!;
  },

  put<T>(list: T[], i: number, value: T): void {
    list[go.index(i, list.length)] = value;
  },

  make<T>(length: number, zero: () => T): T[] {
    return Array.from({ length: go.index(length, 0x10001) }, zero);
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

  clear<T>(list: T[], zero: () => T, set?: (to: T, from: T) => void): void {
    go.copy(list, list.map(zero), set);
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

  /** A pointer to a number, or to anything else that is no struct or array. */
  pointer<T, K extends keyof T>(holder: T, key: K): { value: T[K] } {
    return go.variable(
      () => holder[key],
      (value) => (holder[key] = value),
    );
  },

  element<T>(list: T[], i: number): { value: T } {
    return go.pointer(list, go.index(i, list.length));
  },

  variable<T>(get: () => T, set: (value: T) => void): { value: T } {
    return Object.defineProperty({} as { value: T }, "value", { get, set });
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
