import type { Controls, Rules } from "roomtide";
import { describe, expect, test } from "vitest";
import { type Conditions, LINKS } from "../../../internal/test/netcode/simulate.testkit";
import { checkTrace } from "../../../internal/test/netcode/trace.testkit";
import type { Arena } from "../web/controls";
import { rules } from "../web/rules.gen";
import { Spine } from "../web/spine";
import { arena, swerving } from "./rig.testkit";

test.each([
  ["thin", 6.375],
  ["thick", 17.875],
])("the page steers a %s serpent exactly as the room does", (name, girth) => {
  // A trace has only the predicted fields.
  const filled: Rules<Arena> = {
    serpents: (s, ...rest) => rules.serpents!(Object.assign(s, { girth, score: 1 }), ...rest),
  };
  expect(checkTrace(new URL(`../testdata/${name}.json`, import.meta.url), filled)).toBe(120);
});

/**
 * Returns the furthest that a boosting, swerving head moves in a frame: as its own
 * page predicts it, as a spectator's interpolates it, and as that one draws it.
 */
async function travel(scene: string, link: Conditions, change: Partial<Controls<Arena>> = {}, stall = 0) {
  const sim = await arena(scene, 7);
  const me = sim.join({ ...swerving(() => true), ...change }, link);
  const watcher = sim.watch(link);
  await sim.warmUp();
  const [spine, before, most] = [new Spine(), me.room.stats.corrections, [0, 0, 0]];
  let last: { x: number; y: number }[] = [];
  for (let i = 0; i < 5; i++) {
    if (stall) me.link.stall(stall);
    await sim.run(2500, () => {
      const [other] = watcher.frame.world.serpents;
      spine.follow(other, sim.frameMs / 1000);
      const heads = [me.frame.me.serpents!, other, spine.head].map(({ x, y }) => ({ x, y }));
      last.forEach(({ x, y }, n) => (most[n] = Math.max(most[n], Math.hypot(heads[n].x - x, heads[n].y - y))));
      last = heads;
    });
  }
  return { own: most[0], interpolated: most[1], other: most[2], corrections: me.room.stats.corrections - before };
}

describe("at 60 fps, head travel stays within 3 units per frame", () => {
  test.each(LINKS)("in hard turns, on every page, on %j", async (link) => {
    const { own, other, corrections } = await travel("bare", link);
    expect(corrections).toBe(0);
    expect(Math.min(own, other)).toBeGreaterThan(2.3);
    expect(own).toBeLessThanOrEqual(3);
    expect(other).toBeLessThanOrEqual(3);
  });

  test.each(LINKS)("with corrections, on %j", async (link) => {
    const { own, corrections } = await travel("shoves", link);
    expect(corrections).toBeGreaterThanOrEqual(10);
    expect(own).toBeLessThanOrEqual(3);
  });

  test("with the corrections that follow stalls", async () => {
    const { own, corrections } = await travel("bare", { roundTrip: 100, jitter: 20 }, {}, 400);
    expect(corrections).toBeGreaterThan(0);
    expect(own).toBeLessThanOrEqual(3);
  });

  test("on another's page when inputs come late, but only because the spine holds the head back", async () => {
    const { interpolated, other } = await travel("bare", { roundTrip: 50 }, {}, 90);
    expect(interpolated).toBeGreaterThan(4);
    expect(other).toBeLessThanOrEqual(3);
  });

  test("but not without the limit on a correction's speed", async () => {
    const { own } = await travel("shoves", { roundTrip: 100 }, { correction: { speed: 1e6, snap: 150 } });
    expect(own).toBeGreaterThan(4);
  });
});
