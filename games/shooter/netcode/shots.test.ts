import { describe, expect, test, vi } from "vitest";
import * as wire from "../../../client/web/src/wire/index";
import { BAD_LINK, type Conditions } from "../../../internal/test/netcode/simulate.testkit";
import { above, clearance } from "../web/pose";
import type { Body } from "../web/types.gen";
import { add, angles, cross, sub, unit, type Vec3 } from "../web/vec";
import { arena, playing, strafing } from "./rig.testkit";

/** Chooses the point to fire at, for the nth shot. */
type Aim = (eye: Vec3, target: Body, n: number) => Vec3;

const centre: Aim = (_, target) => above(target, 1.05);

/** Aims `margin` metres outside the drawn outline, further round it with each shot. */
const outline =
  (margin: number): Aim =>
  (eye, target, n) => {
    const middle = centre(eye, target, n);
    const side = unit(cross(sub(middle, eye), [0, 0, 1]));
    const outward = add([0, 0, Math.sin(n)], side, Math.cos(n));
    for (let out = 1.5; ;) {
      const point = add(middle, outward, out);
      const gap = clearance(target, eye, unit(sub(point, eye))) - margin;
      if (gap < 0.001) return point;
      out -= gap;
    }
  };

/** Puts a shooter 14 m from a strafing target. `volley` fires, and returns the share of the shots that hit. */
async function range(link: Conditions, hz = 30) {
  const sim = await arena({ scene: "range", bots: "none", full_rate: hz === 30 ? 2 : 1 });
  let aim: Aim | undefined;
  let [left, hits] = [0, 0];
  // An input is read before its frame is drawn, so `me.frame` is what a person would be looking at.
  const keys = () => {
    if (left === 0 || !aim) return {};
    const eye = above(me.frame.me.bodies!);
    const target = me.frame.world.bodies.find((body) => body !== me.frame.me.bodies)!;
    return { ...angles(sub(aim(eye, target, left), eye)), fire: true };
  };
  const me = sim.join(playing(keys, { fire: () => left-- }), link);
  await sim.run(1000);
  const strafe = strafing();
  let started = false;
  sim.join(
    playing(() => (started ? strafe() : {})),
    { roundTrip: 50, jitter: 20 },
  );
  await sim.warmUp();
  started = true;
  expect(me.room.stats.snapshotsPerSecond).toBeLessThanOrEqual(hz + 1);
  me.room.on("hit", () => hits++);

  async function volley(shots: number, at: Aim): Promise<number> {
    [aim, left, hits] = [at, shots, 0];
    while (left > 0) await sim.run(500);
    await sim.run(1000);
    return hits / shots;
  }
  return { sim, volley };
}

const cases = [30, 15].flatMap((hz) => [0, 50, 100, 150].map((roundTrip) => ({ hz, roundTrip, jitter: 20 })));

test.each(cases)("shots hit what is drawn and only that, at $hz Hz and $roundTrip ms", async ({ hz, ...link }) => {
  const { volley } = await range(link, hz);
  expect(await volley(200, centre)).toBeGreaterThanOrEqual(0.99);
  expect(await volley(50, outline(0.02))).toBe(0);
  expect(await volley(50, outline(-0.02))).toBe(1);
});

describe("at 100 ms, shots at the drawn centre mostly miss", () => {
  /** Replaces the tick that inputs say was drawn with the one `ms` before they reach the server. */
  async function rewoundBy(ms: number) {
    const { sim, volley } = await range({ roundTrip: 100, jitter: 20 });
    const { encodeInput } = wire;
    vi.spyOn(wire, "encodeInput").mockImplementation((schema, number, _, values) =>
      encodeInput(schema, number, (sim.now + 50 - ms) / sim.tickMs, values),
    );
    return volley(100, centre);
  }

  test("with a rewind of half the round trip", async () => expect(await rewoundBy(50)).toBeLessThan(0.5));
  test("with no rewind", async () => expect(await rewoundBy(0)).toBeLessThan(0.5));
});

test("shots that just miss start to hit if inputs carry a whole tick", async () => {
  const { volley } = await range({ roundTrip: 100, jitter: 20 });
  const { encodeInput } = wire;
  vi.spyOn(wire, "encodeInput").mockImplementation((schema, number, seen, values) =>
    encodeInput(schema, number, Math.round(seen), values),
  );
  expect(await volley(50, outline(0.02))).toBeGreaterThan(0.05);
});

test("on the bad link, whose delay is past the cap on rewind, some shots still land", async () => {
  const { volley } = await range(BAD_LINK);
  expect(await volley(100, centre)).toBeGreaterThan(0.2);
});
