import type { Field, TableSchema } from "./wire/types";

/** A row, an input or the room-wide values, by field name. */
export type Values = Record<string, unknown>;

type Axes = Record<string, number>;

/** One number that varies smoothly: a linear field, an angle, or an axis of a vector. */
export interface Channel {
  readonly field: Field;
  readonly axis?: string;
}

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

export function channelsOf(fields: readonly Field[]): Channel[] {
  return fields.flatMap((field): Channel[] => {
    if (field.kind === "vector") return ["x", "y", "z"].slice(0, field.dims).map((axis) => ({ field, axis }));
    return field.kind === "linear" || field.kind === "angle" ? [{ field }] : [];
  });
}

/** Returns the channels that place a table's rows, in the order of its axes. */
export function positionOf({ fields, position = [] }: TableSchema): Channel[] {
  return channelsOf(position.flatMap((name) => fields.filter((field) => field.name === name)));
}

export function read(values: Values, { field, axis }: Channel): number {
  return axis ? (values[field.name] as Axes)[axis]! : (values[field.name] as number);
}

export function write(values: Values, { field, axis }: Channel, value: number): void {
  if (axis) (values[field.name] as Axes)[axis] = value;
  else values[field.name] = value;
}

/** Returns how far a channel moves between two states: for an angle, by the shorter arc. */
export function difference(channel: Channel, from: Values, to: Values): number {
  const change = read(to, channel) - read(from, channel);
  return channel.field.kind === "angle" ? change - 2 * Math.PI * Math.round(change / (2 * Math.PI)) : change;
}

/** Copies fields into `to`, which keeps its own vectors. Trails, and fields that `from` lacks, are left alone. */
export function copy(fields: readonly Field[], from: Values, to: Values): Values {
  for (const { name, kind } of fields) {
    const value = from[name];
    if (value === undefined || kind === "trail") continue;
    to[name] = kind === "vector" ? Object.assign(to[name] ?? {}, value) : value;
  }
  return to;
}

/** Sets channels to the share `t` of the way between two states. Past 1, a linear field stays within its range. */
export function blend(channels: readonly Channel[], from: Values, to: Values, t: number, out: Values): void {
  for (const channel of channels) {
    const { kind, min = 0, max = 0 } = channel.field;
    const value = read(from, channel) + difference(channel, from, to) * t;
    write(out, channel, t > 1 && kind === "linear" ? clamp(value, min, max) : value);
  }
}
