import type { Trail } from "roomtide";
import { describe, expect, test, vi } from "vitest";
import { DrawnTrail } from "../../../client/web/src/trail";
import { arena, order, SPACING, steering, TAIL_LENGTH } from "./arena.testkit";
import { steps, wrapped } from "./measure.testkit";
import { BAD_LINK, type Conditions, LINKS } from "./simulate.testkit";

function segments({ length, points }: Trail): number[] {
  const all = Array.from(points).slice(0, 2 * length);
  const [xs, ys] = [0, 1].map((axis) => steps(all.filter((_, i) => i % 2 === axis)));
  return xs!.map((dx, i) => Math.hypot(dx, ys![i]!));
}

describe("a trail", () => {
  /** Steers in circles, with a shove now and then, and returns the worst faults of the trail on both screens. */
  async function faults(link: Conditions) {
    let angle = 0;
    const circling = steering(() => ({ dx: Math.cos((angle += 0.1)), dy: Math.sin(angle) }));
    const { sim, me } = await arena(link, circling, 20);
    const other = sim.watch(link);
    await sim.warmUp();
    const worst = { gap: 0, length: 0, segment: 0 };
    for (let shove = 0; shove < 5; shove++) {
      order(me, "push", 5);
      await sim.run(1500, () => {
        for (const { x, y, tail } of [me.frame.world.bodies[0]!, other.frame.world.bodies[0]!]) {
          const [endX, endY] = [tail.points[2 * tail.length - 2]!, tail.points[2 * tail.length - 1]!];
          const lengths = segments(tail);
          worst.gap = Math.max(worst.gap, Math.hypot(endX - x, endY - y));
          worst.length = Math.max(worst.length, Math.abs(lengths.reduce((a, b) => a + b) - TAIL_LENGTH));
          worst.segment = Math.max(worst.segment, ...lengths);
        }
      });
    }
    return worst;
  }

  test.each([...LINKS, BAD_LINK])("ends at the drawn head and keeps its length at $roundTrip ms", async (link) => {
    const worst = await faults(link);
    expect(worst.gap).toBe(0);
    expect(worst.length).toBeLessThan(0.1);
    expect(worst.segment).toBeLessThan(1.05 * SPACING);
  });

  test("comes off its head if it is drawn as the snapshot has it", async () => {
    const { draw } = DrawnTrail.prototype;
    vi.spyOn(DrawnTrail.prototype, "draw").mockImplementation(function (this: DrawnTrail, path, _, arc) {
      draw.call(this, path, [], arc);
    });
    expect((await faults(LINKS[2]!)).gap).toBeGreaterThan(20);
  });

  test("does not stretch across a predicted teleport", async () => {
    const warps: boolean[] = [];
    const { sim, me } = await arena(
      LINKS[2]!,
      steering(() => ({ dx: 1, warp: warps.pop() ?? false })),
    );
    warps.push(true);
    await sim.run(1000, () => expect(Math.max(...segments(me.frame.me.bodies!.tail))).toBeLessThan(1.05 * SPACING));
  });
});

test("grids, room-wide angles and vectors are drawn at the same moment as the rows", async () => {
  const { sim, me } = await arena(LINKS[1]!);
  await sim.run(5000, () => {
    const { runners, tide, gate, drift } = me.frame.world;
    expect(tide.values[3]).toBeCloseTo(runners[0]!.x, 6);
    expect(gate).toBeCloseTo(runners[0]!.heading, 6);
    expect(wrapped(Math.atan2(drift.y, drift.x) - gate)).toBeCloseTo(0, 2);
  });
  expect(me.frame.world.tide).toMatchObject({ width: 2, height: 2, channels: 1 });
});

test("a still set follows its adds and removals, and its rows stay the same objects", async () => {
  const { sim, me } = await arena(LINKS[1]!);
  order(me, "drop", 5);
  await sim.run(500);
  const [first] = me.frame.world.pellets;
  order(me, "drop", 6);
  sim.move();
  await sim.run(2000);
  expect(me.frame.world.pellets).toMatchObject([{ x: 5 }, { x: 6 }]);
  expect(me.frame.world.pellets[0]).toBe(first);
  expect(me.frame.me.pellets).toBe(first);
  order(me, "sweep");
  await sim.run(500);
  expect(me.frame.world.pellets).toEqual([]);
  expect(me.frame.me.pellets).toBeUndefined();
});
