import type * as shell from "roomtide/shell";
import { test, vi } from "vitest";
import { checkTrace } from "../../../internal/test/netcode/trace.testkit";

const play = vi.hoisted(() => vi.fn((..._: Parameters<typeof shell.play>) => ({ room: { on() {} }, onFrame() {} })));
vi.mock("roomtide/shell", () => ({ play, Camera: Object }));

test("the page predicts exactly the steps that the rules take in Go", async () => {
  await import("./main");
  checkTrace(new URL("../testdata/trace.json", import.meta.url), play.mock.calls[0][1]?.rules);
});
