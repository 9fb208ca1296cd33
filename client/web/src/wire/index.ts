// The wire in TypeScript: the twin of Go's package proto. docs/snapshots.md describes the bytes.
export { WireError } from "./bits";
export { Decoder } from "./decoder";
export { decodeEvent, encodeCommand, encodeEventAck, encodeInput, messageNumber } from "./messages";
export { leavesOf, reach, roundFields, roundNumber, roundVector, zeroFields } from "./quantize";
export { parseSchema } from "./schema";
export type * from "./types";
