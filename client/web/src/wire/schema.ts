import { WireError } from "./bits";
import type { Field, Layout, Schema } from "./types";

const VERSION = 1;
const KIND = /^(linear|angle|vector|int|bool|enum|id|string|trail)$/;
const NAME = /^[a-z]\w*$/i;

/**
 * Reads the schema of a welcome, already parsed from JSON, and fills in its empty lists. The
 * server has validated it. This throws a WireError only for what would make the decoder misread
 * in silence, allocate without bound or touch a prototype.
 */
export function parseSchema(json: unknown): Schema {
  const sent = (json ?? {}) as Partial<Schema> & { version?: number };
  check(sent.version === VERSION, `version ${sent.version}`);
  const { tables = [], grids = [], commands = [], events = [] } = sent;
  for (const { name, width, height, cell } of grids) {
    check(width <= 256 && height <= 256, name);
    checkField({ ...cell, name });
  }
  return {
    values: layout(sent.values),
    tables: tables.map(layout),
    grids,
    input: layout(sent.input),
    commands: commands.map(layout),
    events: events.map(layout),
  };
}

function check(ok: boolean, what: string): void {
  if (!ok) throw new WireError(`unsupported schema: ${what}`);
}

function checkField({ name, kind, bits, dims = 0, cap = 0 }: Field): void {
  check(NAME.test(name) && KIND.test(kind) && bits > 0 && bits <= 32 && dims <= 3 && cap <= 65536, name);
}

function layout<T extends Layout>(sent: T | undefined): T {
  const filled = { name: "", fields: [], ...sent } as unknown as T;
  filled.fields.forEach(checkField);
  return filled;
}
