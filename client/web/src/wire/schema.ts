import { WireError } from "./bits";
import { scaleOf } from "./quantize";
import type { Field, GridSchema, Layout, Schema, TableSchema } from "./types";

const VERSION = 1;
const KINDS = ["linear", "angle", "vector", "int", "bool", "enum", "id", "string", "trail"];
const CODINGS = [undefined, "moving", "delta", "change"];
const NAME = /^[A-Za-z]\w{0,63}$/;
const MAX_LIST = 256;

type Json = Record<string, unknown>;

/**
 * Reads the schema of a welcome, already parsed from JSON. It checks what the decoder relies on
 * to stay within its limits, and throws a WireError otherwise.
 */
export function parseSchema(json: unknown): Schema {
  const s = object(json);
  check(s.version === VERSION, `it has version ${String(s.version)}, and this client reads version ${VERSION}`);
  const schema = {
    values: layout(s.values),
    tables: list(s.tables).map(table),
    grids: list(s.grids).map(grid),
    input: layout(s.input),
    commands: list(s.commands).map(layout),
    events: list(s.events).map(layout),
  };
  checkNames([...schema.values.fields, ...schema.tables, ...schema.grids]);
  checkNames(schema.commands);
  checkNames(schema.events);
  for (const { fields } of [schema.values, schema.input, ...schema.commands, ...schema.events]) {
    check(!fields.some((f) => f.kind === "trail" || f.owner), "only rows have trails and owner-only fields");
  }
  return schema;
}

function check(ok: boolean, problem: string): asserts ok {
  if (!ok) throw new WireError(`bad schema: ${problem}`);
}

function object(json: unknown): Json {
  check(typeof json === "object" && json !== null && !Array.isArray(json), "an object is missing");
  return json as Json;
}

function list(json: unknown = []): unknown[] {
  check(Array.isArray(json) && json.length <= MAX_LIST, `a list has at most ${MAX_LIST} items`);
  return json;
}

function whole(json: unknown, min: number, max: number, what: string): number {
  const ok = typeof json === "number" && Number.isInteger(json) && json >= min && json <= max;
  check(ok, `${what} must be a whole number from ${min} to ${max}`);
  return json;
}

function checkNames(items: readonly { name: string }[], reserved: string[] = []): void {
  const taken = new Set(reserved);
  for (const { name } of items) {
    check(NAME.test(name) && !taken.has(name), `the name "${name.slice(0, 64)}" is malformed or taken`);
    taken.add(name);
  }
}

const nameOf = (json: Json): string => (typeof json.name === "string" ? json.name : "");

function field(json: unknown): Field {
  const raw = object(json);
  const f = { ...raw, name: nameOf(raw) } as Field;
  check(KINDS.includes(f.kind) && CODINGS.includes(f.coding), `${f.name} has an unknown kind or coding`);
  const wide = (f.kind === "int" || f.kind === "id") && f.coding !== "moving";
  whole(f.bits, 1, wide ? 32 : 24, `the bits of ${f.name}`);
  if (f.kind === "string") {
    whole(f.cap, 1, 1024, `the cap of ${f.name}`);
    check((f.coding ?? "change") === "change", `${f.name} can only be sent on change`);
    return f;
  }
  if (f.kind === "trail") whole(f.cap, 2, 1 << 16, `the cap of ${f.name}`);
  if (f.kind === "vector") whole(f.dims, 2, 3, `the dimensions of ${f.name}`);
  const numeric = [f.min ?? 0, f.max ?? 0, f.step].every(Number.isFinite);
  check(numeric && scaleOf(f).step > 0, `${f.name} has no scale`);
  const top = whole(scaleOf(f).top, 0, 2 ** f.bits - 1, `the steps of ${f.name}`);
  if (f.kind === "enum") {
    const names = list(f.names);
    check(names.length === top + 1 && names.every((n) => typeof n === "string"), `${f.name} lacks names`);
  }
  return f;
}

function layout(json: unknown): Layout {
  const raw = object(json);
  const fields = list(raw.fields).map(field);
  checkNames(fields);
  return { name: nameOf(raw), fields, tag: whole(raw.tag ?? 0, 0, 0xffffff, "a tag") };
}

function table(json: unknown): TableSchema {
  const raw = object(json);
  const { name, fields } = layout(raw);
  checkNames(fields, ["id", "owner", "cuts"]);
  check(fields.filter((f) => f.kind === "trail").length <= 1, `${name} has several trails`);
  const cap = whole(raw.cap, 1, 1 << 20, `the cap of ${name}`);
  if (raw.position === undefined) return { name, fields, cap, still: raw.still === true };
  const position = list(raw.position).map((axis) => {
    const found = fields.find((f) => f.name === axis);
    check(found !== undefined, `the position of ${name} names no field`);
    return found.name;
  });
  return { name, fields, cap, still: raw.still === true, position };
}

function grid(json: unknown): GridSchema {
  const raw = object(json);
  const name = nameOf(raw);
  const cell = field(raw.cell);
  check(["linear", "vector", "int"].includes(cell.kind) && cell.bits <= 24, `${name} has a bad cell`);
  return {
    name,
    cell,
    width: whole(raw.width, 1, 256, `the width of ${name}`),
    height: whole(raw.height, 1, 256, `the height of ${name}`),
    block: whole(raw.block, 1, 64, `the block of ${name}`),
  };
}
