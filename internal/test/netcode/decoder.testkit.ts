import { vi } from "vitest";
import { Decoder } from "../../../client/web/src/wire/index";

/** Until the test ends, shows each decoded snapshot to `inspect` before the SDK reads it. It may change it. */
export function afterDecode(inspect: (decoder: Decoder) => unknown): void {
  const { decode } = Decoder.prototype;
  vi.spyOn(Decoder.prototype, "decode").mockImplementation(function (this: Decoder, bytes) {
    const decoded = decode.call(this, bytes);
    if (decoded) inspect(this);
    return decoded;
  });
}
