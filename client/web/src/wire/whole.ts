// A field's whole value is what messages, entering rows and send-on-change fields carry.
import { ID_ORDER, WireError, within, type Reader, type Writer } from "./bits";
import { scaleOf, zeroValue, type Scale } from "./quantize";
import type { Field, Fields, Value, Vector } from "./types";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/gu;

/** Reads a field into target, and its numbers into lanes from an index on. */
export function readWhole(reader: Reader, scale: Scale, target: Fields, lanes: number[], at: number): void {
  const { field } = scale;
  if (field.kind === "string") {
    target[field.name] = readText(reader, field);
    return;
  }
  for (let i = at; i < at + scale.lanes; i++) {
    lanes[i] = field.kind === "id" ? reader.golomb(ID_ORDER) : within(reader.get(field.bits), scale.top);
  }
  scale.assign(target, lanes, at);
}

function readText(reader: Reader, field: Field): string {
  const bytes = new Uint8Array(within(reader.get(field.bits), field.cap ?? 0)).map(() => reader.get(8));
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch (cause) {
    throw new WireError("a string holds invalid UTF-8", { cause });
  }
  if (text.search(UNPRINTABLE) >= 0) throw new WireError("a string holds a control character");
  return text;
}

/** Writes a value, or zero if there is none. It throws a TypeError for a value of the wrong kind. */
export function writeWhole(writer: Writer, field: Field, given: Value | undefined): void {
  const zero = zeroValue(field);
  const value = given ?? zero;
  if (typeof value !== typeof zero) {
    throw new TypeError(`${field.name} must be of type ${typeof zero}, not ${typeof value}`);
  }
  const scale = scaleOf(field);
  switch (field.kind) {
    case "string": {
      const bytes = new Uint8Array(field.cap ?? 0);
      const { written } = new TextEncoder().encodeInto((value as string).replace(UNPRINTABLE, ""), bytes);
      writer.put(written, field.bits);
      for (const byte of bytes.subarray(0, written)) writer.put(byte, 8);
      break;
    }
    case "enum": {
      const index = field.names?.indexOf(value as string) ?? -1;
      if (index < 0) throw new TypeError(`${field.name} must be one of ${JSON.stringify(field.names)}`);
      writer.put(index, field.bits);
      break;
    }
    case "vector": {
      const lanes = [0, 0, 0];
      scale.quantizeVector(value as Vector, lanes);
      for (let i = 0; i < scale.lanes; i++) writer.put(lanes[i], field.bits);
      break;
    }
    case "id":
      writer.golomb(scale.quantize(Number(value)), ID_ORDER);
      break;
    default:
      writer.put(scale.quantize(Number(value)), field.bits);
  }
}
