import { WireError } from "./bits";
import type { Field, Layout, Schema } from "./types";

const KIND = /^(linear|angle|vector|int|bool|enum|id|string|trail|int64|struct|array|slice)$/;
const NAME = /^[a-z]\w*$/i;

/**
 * Reads the schema of a welcome, already parsed from JSON, and fills in its empty lists. The
 * server has validated it. This throws a WireError only for what would make the decoder misread
 * in silence, allocate without bound or touch a prototype.
 */
export function parseSchema(json: unknown): Schema {
  const sent = (json ?? {}) as Partial<Schema> & { version?: number };
  check(sent.version === 1 || sent.version === 2, `version ${sent.version}`);
  const { tables = [], grids = [], tilemaps = [], commands = [], events = [] } = sent;
  for (const { name, width, height, cell } of grids) {
    check(width <= 256 && height <= 256, name);
    checkField({ ...cell, name });
  }
  for (const { name, width, height, cell } of tilemaps) {
    check(width * height <= 2 ** 22, name);
    checkField({ ...cell, name });
  }
  return {
    values: layout(sent.values),
    tables: tables.map(layout),
    grids,
    tilemaps,
    input: layout(sent.input),
    commands: commands.map(layout),
    events: events.map(layout),
  };
}

function check(ok: boolean, what: string): void {
  if (!ok) throw new WireError(`unsupported schema: ${what}`);
}

/** Returns about how many values a field holds. */
function checkField({ name, kind, bits, dims = 0, cap = 0, fields = [], elem }: Field): number {
  const size = fields.reduce((sum, field) => sum + checkField(field), elem ? cap * checkField({ ...elem, name }) : 1);
  check(NAME.test(name) && KIND.test(kind) && bits > 0 && bits <= 32 && dims <= 3, name);
  check(cap <= 65536 && size <= 2 ** 22, name);
  return size;
}

function layout<T extends Layout>(sent: T | undefined): T {
  const filled = { name: "", fields: [], ...sent } as unknown as T;
  filled.fields.forEach(checkField);
  return filled;
}
