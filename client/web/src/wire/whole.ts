// A field's whole value is what messages, entering rows and send-on-change fields carry.
import { ID_ORDER, WireError, unzigzag, within, type Reader, type Writer } from "./bits";
import { saturate, scaleOf, zeroValue } from "./quantize";
import type { Field, Fields, Value, Vector } from "./types";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const scratch = [0, 0, 0];

/** Returns a field's value, which is `old` changed if that is an object. Its numbers go into lanes from an index on. */
export function readWhole(reader: Reader, field: Field, old: Value | undefined, lanes = scratch, at = 0): Value {
  const { kind, elem } = field;
  if (kind === "string") return readText(reader, field);
  if (kind === "struct") return readFields(reader, field.fields, old as Fields);
  if (elem) {
    const list = resize(old as Value[], readLength(reader, field), elem);
    for (let i = 0; i < list.length; i++) list[i] = reader.flag() ? readWhole(reader, elem, list[i]) : zeroValue(elem)!;
    return list;
  }
  const scale = scaleOf(field);
  for (let i = at; i < at + scale.lanes; i++) {
    lanes[i] = kind === "id" ? reader.golomb(ID_ORDER) : within(reader.get(field.bits), scale.top);
  }
  return scale.read(lanes, at, old);
}

export function readFields(reader: Reader, fields: readonly Field[] = [], target: Fields): Fields {
  for (const field of fields) target[field.name] = readWhole(reader, field, target[field.name]);
  return target;
}

/** Reads how a field with the coding "change" differs from `old`, and returns its value as `readWhole` does. */
export function readChange(reader: Reader, field: Field, old: Value | undefined): Value {
  const { kind, elem, cap = 0 } = field;
  if (kind === "struct") {
    const target = old as Fields;
    for (const inner of field.fields ?? []) {
      if (reader.flag()) target[inner.name] = readChange(reader, inner, target[inner.name]);
    }
    return target;
  }
  if (!elem) return readWhole(reader, field, old);
  const [list, length] = [old as Value[], readLength(reader, field)];
  if (reader.flag()) {
    const [at, by] = [reader.count(cap), unzigzag(reader.count(2 * cap))];
    list.splice(at, Math.max(by, 0), ...resize([], Math.max(-by, 0), elem));
  }
  resize(list, length, elem);
  for (let i = 0; reader.flag(); i++) {
    i += reader.count(length - 1 - i);
    list[i] = readChange(reader, elem, list[i]);
  }
  return list;
}

function readLength(reader: Reader, { kind, bits, cap = 0 }: Field): number {
  return kind === "array" ? cap : within(reader.get(bits), cap);
}

function resize(list: Value[], length: number, elem: Field): Value[] {
  while (list.length < length) list.push(zeroValue(elem)!);
  list.length = length;
  return list;
}

/** Returns text as a field can hold it, but for its length. */
function clean(text: string, { lines }: Field): string {
  return text.replace(/\r\n|[\p{Cc}\p{Cs}]/gu, (c) =>
    c < "\t" || c >= "\x0e" ? "" : lines && c !== "\t" ? "\n" : " ",
  );
}

function readText(reader: Reader, field: Field): string {
  const bytes = new Uint8Array(within(reader.get(field.bits), field.cap ?? 0)).map(() => reader.get(8));
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch (cause) {
    throw new WireError("a string holds invalid UTF-8", { cause });
  }
  if (clean(text, field) !== text) throw new WireError("a string holds a control character");
  return text;
}

/** Writes a value, or zero if there is none. It throws a TypeError for a value of the wrong kind. */
export function writeWhole(writer: Writer, field: Field, given: Value | undefined, name = field.name): void {
  const zero = zeroValue(field);
  const value = given ?? zero;
  const [wanted, got] = [zero, value].map((v) => (Array.isArray(v) ? "array" : typeof v));
  if (got !== wanted) throw new TypeError(`${name} must be of type ${wanted}, not ${got}`);
  const scale = scaleOf(field);
  switch (field.kind) {
    case "string": {
      const bytes = new Uint8Array(field.cap ?? 0);
      const { written } = new TextEncoder().encodeInto(clean(value as string, field), bytes);
      writer.put(written, field.bits);
      for (const byte of bytes.subarray(0, written)) writer.put(byte, 8);
      break;
    }
    case "enum": {
      const index = field.names?.indexOf(value as string) ?? -1;
      if (index < 0) throw new TypeError(`${name} must be one of ${JSON.stringify(field.names)}`);
      writer.put(index, field.bits);
      break;
    }
    case "vector": {
      const lanes = [0, 0, 0];
      scale.quantizeVector(value as Vector, lanes);
      for (let i = 0; i < scale.lanes; i++) writer.put(lanes[i], field.bits);
      break;
    }
    case "struct":
      for (const inner of field.fields ?? []) {
        writeWhole(writer, inner, (value as Fields)[inner.name], `${name}.${inner.name}`);
      }
      break;
    case "array":
    case "slice":
      writeList(writer, field, value as Value[], name);
      break;
    case "int64": {
      const bits = BigInt.asUintN(64, saturate(field, value as number | bigint));
      writer.put(Number(bits >> 32n), 32).put(Number(bits & 0xffffffffn), 32);
      break;
    }
    case "id":
      writer.golomb(scale.quantize(Number(value)), ID_ORDER);
      break;
    default:
      writer.put(scale.quantize(Number(value)), field.bits);
  }
}

/** A list that is too long is refused, since cutting it would change what it says. */
function writeList(writer: Writer, { kind, bits, cap = 0, elem }: Field, list: Value[], name: string): void {
  if (list.length > cap) throw new RangeError(`${name} has ${list.length} elements, and can have at most ${cap}`);
  if (kind === "slice") writer.put(list.length, bits);
  for (let i = 0; i < (kind === "slice" ? list.length : cap); i++) {
    const sent = (list[i] ?? undefined) !== undefined;
    writer.put(+sent, 1);
    if (sent) writeWhole(writer, elem!, list[i], `${name}[${i}]`);
  }
}
