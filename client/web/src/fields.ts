import { reach } from "./wire/index";
import type { Field, TableSchema } from "./wire/types";

/** A row, an input or the room-wide values, by field name. */
export type Values = Record<string, unknown>;

/** One number that varies smoothly: a linear field, an angle, or an axis of a vector. */
export interface Channel {
  readonly field: Field;
  /** The way from a row to the object that holds the number, and its key there. */
  readonly path: readonly (string | number)[];
  readonly key: string | number;
  /** The whole way as text, such as "body.pos.x". No other channel of the row has it. */
  readonly name: string;
}

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

/** A slice has no channels, since its elements come, go and change places. */
export function channelsOf(fields: readonly Field[], path: Channel["path"] = []): Channel[] {
  return fields.flatMap((field) => channelsAt(field, path, field.name));
}

function channelsAt(field: Field, path: Channel["path"], key: Channel["key"]): Channel[] {
  const { kind, cap = 0 } = field;
  const inner = [...path, key];
  const channel = (path: Channel["path"], key: Channel["key"]): Channel => {
    return { field, path, key, name: [...path, key].join(".") };
  };
  if (kind === "vector") return ["x", "y", "z"].slice(0, field.dims).map((axis) => channel(inner, axis));
  if (kind === "array") return Array.from({ length: cap }, (_, i) => channelsAt(field.elem!, inner, i)).flat();
  return kind === "linear" || kind === "angle" ? [channel(path, key)] : channelsOf(field.fields ?? [], inner);
}

/** Returns the channels that place a table's rows, in the order of its axes. */
export function positionOf({ fields, position = [] }: TableSchema): Channel[] {
  const channels = channelsOf(fields);
  return position.flatMap((path) => channels.filter(({ name }) => `${name}.`.startsWith(`${path}.`)));
}

/** Returns the fields tagged predict, and of a struct only those within it. */
export function predictedOf(fields: readonly Field[]): Field[] {
  return fields
    .filter((field) => field.predict)
    .map((field) => (field.fields ? { ...field, fields: predictedOf(field.fields) } : field));
}

export function read(values: Values, { path, key }: Channel): number {
  return reach(values, path)[key] as number;
}

export function write(values: Values, { path, key }: Channel, value: number): void {
  reach(values, path)[key] = value;
}

/** Returns how far a channel moves between two states: for an angle, by the shorter arc. */
export function difference(channel: Channel, from: Values, to: Values): number {
  const change = read(to, channel) - read(from, channel);
  return channel.field.kind === "angle" ? change - 2 * Math.PI * Math.round(change / (2 * Math.PI)) : change;
}

/**
 * Copies fields into `to`, which keeps its own vectors, structs and lists. Trails, and fields that
 * `from` lacks, are left alone.
 */
export function copy(fields: readonly Field[], from: Values, to: Values): Values {
  for (const field of fields) {
    const value = from[field.name];
    if (value !== undefined && field.kind !== "trail") to[field.name] = copyValue(field, value, to[field.name]);
  }
  return to;
}

function copyValue({ kind, fields = [], elem }: Field, value: unknown, old: unknown): unknown {
  if (kind === "vector") return Object.assign(old ?? {}, value);
  if (kind === "struct" && value) return copy(fields, value as Values, (old ?? {}) as Values);
  if (!elem || !Array.isArray(value)) return value;
  const list = (old ?? []) as unknown[];
  list.length = value.length;
  for (let i = 0; i < list.length; i++) list[i] = copyValue(elem, value[i], list[i]);
  return list;
}

/** Whether two states agree in a field. */
export function same({ kind, fields = [], elem, dims }: Field, a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const [from, to] = [a as Values, b as Values];
  if (kind === "vector") return from.x === to.x && from.y === to.y && (dims !== 3 || from.z === to.z);
  if (!elem) return fields.every((field) => same(field, from[field.name], to[field.name]));
  return from.length === to.length && (a as unknown[]).every((element, i) => same(elem, element, to[i]));
}

/** Sets channels to the share `t` of the way between two states. Past 1, a linear field stays within its range. */
export function blend(channels: readonly Channel[], from: Values, to: Values, t: number, out: Values): void {
  for (const channel of channels) {
    const { kind, min = 0, max = 0 } = channel.field;
    const value = read(from, channel) + difference(channel, from, to) * t;
    write(out, channel, t > 1 && kind === "linear" ? clamp(value, min, max) : value);
  }
}
