import { describe, expect, test, vi } from "vitest";
import { controls } from "../web/controls";
import { bites } from "../web/size";
import { Spine } from "../web/spine";
import type { Serpent } from "../web/types.gen";
import { arena, GIRTHS, swerving } from "./rig.testkit";

const LINK = { roundTrip: 150, jitter: 20 };

/** Returns how many pellets the drawn head touched, and how many of those are still there half a second later. */
async function graze(girth: number, options = {}) {
  const sim = await arena("meadow", girth, options);
  let tick = 0;
  // It grazes the rig's row of pellets, and then circles over the others.
  const input = () => {
    const angle = Math.sqrt(Math.max(++tick - 50, 0));
    return { x: Math.cos(angle), y: Math.sin(angle), boost: tick % 60 > 10 };
  };
  const me = sim.join({ ...controls, input }, LINK);
  await sim.run(600);
  const touched = new Map<number, number>();
  const left = new Set<number>();
  await sim.run(8000, (now) => {
    for (const pellet of me.frame.world.pellets) {
      if (now - (touched.get(pellet.id) ?? now) > 500) left.add(pellet.id);
      if (!touched.has(pellet.id) && bites(me.frame.me.serpents!, pellet)) touched.set(pellet.id, now);
    }
  });
  expect(me.room.stats.corrections).toBeLessThanOrEqual(2);
  return { touched: touched.size, left: left.size };
}

describe("visible contact with food always consumes it", () => {
  // food_test.go has every girth. These are the ends, and both sides of the least reach.
  test.each([6, 8, 13, 24])("at girth %d", async (girth) => {
    const { touched, left } = await graze(girth);
    expect(touched).toBeGreaterThan(10);
    expect(left).toBe(0);
  });

  test("but not if a head reaches no further than its girth", async () => {
    expect((await graze(6, { lip: 0 })).left).toBeGreaterThan(0);
  });
});

/**
 * Returns the worst errors in what the player and a spectator draw, as shares: of
 * the body's length against the reported one, and of a step against a third of the girth.
 */
async function measure(girth: number, shown = (s: Serpent) => s) {
  const sim = await arena("bare", girth);
  let boost = false;
  const me = sim.join(
    swerving(() => boost),
    LINK,
  );
  const viewers = [me, sim.watch(LINK)];
  const spines = [new Spine(), new Spine()];
  await sim.run(1000);
  const worst = { length: 0, spacing: 0 };
  for (boost of [false, true]) {
    await sim.run(700, () => {
      for (const [n, spine] of spines.entries()) {
        const [s] = viewers[n].frame.world.serpents;
        spine.follow(shown(s), sim.frameMs / 1000);
        const p = spine.points;
        let length = 0;
        for (let i = 1; i < spine.count; i++) {
          const step = Math.sqrt((p[2 * i] - p[2 * i - 2]) ** 2 + (p[2 * i + 1] - p[2 * i - 1]) ** 2);
          length += step;
          if (i < spine.count - 1) worst.spacing = Math.max(worst.spacing, Math.abs(step / (s.girth / 3) - 1));
        }
        worst.length = Math.max(worst.length, Math.abs(length / s.length - 1));
      }
    });
    expect(me.frame.me.serpents!.boosting).toBe(boost);
  }
  expect(me.frame.me.serpents!.girth).toBeCloseTo(girth, 0);
  return worst;
}

describe("rendered and reported lengths match, and vertices are a third of the girth apart", () => {
  test.each(GIRTHS)("at girth %d, with and without boost", async (girth) => {
    const { length, spacing } = await measure(girth);
    expect(length).toBeLessThan(0.015);
    expect(spacing).toBeLessThan(0.06);
  });

  test("but not if the body is not cut at its length", async () => {
    expect((await measure(6, (s) => ({ ...s, length: 2 * s.length }))).length).toBeGreaterThan(0.1);
  });

  test("nor if the trail's own vertices are drawn", async () => {
    vi.spyOn(Spine.prototype, "follow").mockImplementation(function (this: Spine, { body }) {
      [this.points, this.count] = [Float64Array.from(body.points), body.length];
    });
    expect((await measure(13)).spacing).toBeGreaterThan(0.3);
  });
});
