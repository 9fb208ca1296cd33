import { expect, test } from "vitest";
import { schemaJson } from "./golden.testkit";
import { WireError, parseSchema } from "./index";

test.each([
  ['"version":1', '"version":2', /version 2/],
  ['"name":"yaw"', '"name":"__proto__"', /__proto__/],
  ['"name":"yaw"', '"name":"owner"', /"owner" is malformed or taken/],
  ['"kind":"bool"', '"kind":"blob"', /unknown kind/],
  ['"width":3', '"width":1e9', /width of current/],
  ['"cap":40', '"cap":1e9', /cap of banner/],
  ['"step":0.1', '"step":0', /x has no scale/],
  ['"bits":10', '"bits":3', /steps of clock/],
  ['"red",', "", /team lacks names/],
])("a schema with %s changed to %s is refused", (from, to, reason) => {
  const damaged: unknown = JSON.parse(JSON.stringify(schemaJson).replace(from, to));
  expect(() => parseSchema(damaged)).toThrow(reason);
});

test("what is not a schema is refused", () => {
  for (const json of [null, 7, [], {}, { version: 1 }]) expect(() => parseSchema(json)).toThrow(WireError);
});
