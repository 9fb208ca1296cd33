// The own mote on a simulated link. The rooms are those of the rig in main_test.go.
import type { Controls, Rules, Vec } from "roomtide";
import { expect, test } from "vitest";
import { mean } from "../../../internal/test/netcode/measure.testkit";
import { BAD_LINK, type Conditions, simulator, type Viewer } from "../../../internal/test/netcode/simulate.testkit";
import { checkTrace } from "../../../internal/test/netcode/trace.testkit";
import { controls, type Sea } from "../web/controls";
import { length, RADIUS } from "../web/measures";
import { game } from "../web/types.gen";

const simulate = simulator("./games/sea.test");
const FAR = { roundTrip: 150, jitter: 20 };

/** Joins a race in full swing, steers for the gate, and returns the own mote as each frame drew it. */
async function race(link: Conditions, rules: Controls<Sea> = controls, disturb?: (me: Viewer<Sea>) => void) {
  const sim = await simulate(game, { options: { scene: "warm", minutes: 30 } });
  let thrust = { x: 0, y: 0 };
  const me = sim.join({ ...rules, input: () => ({ thrust }) }, link);
  await sim.warmUp();
  const frames: { at: Vec; vel: Vec }[] = [];
  await sim.run(20_000, () => {
    const { world } = me.frame;
    const { x, y, vel, through } = me.frame.me.motes!;
    thrust = through ? { x: world.nextX - x, y: world.nextY - y } : { x: world.gateX - x, y: world.gateY - y };
    if (frames.push({ at: { x, y }, vel: { ...vel } }) === 300) disturb?.(me);
  });
  // A lurch is how far a frame's step differs from the one before.
  const lurches = frames.slice(2).map(({ at }, i) => {
    const [a, b] = [frames[i]!.at, frames[i + 1]!.at];
    return Math.hypot(at.x - 2 * b.x + a.x, at.y - 2 * b.y + a.y);
  });
  return { me, frames, lurches };
}

test("the page's swim matches the server's exactly", () => {
  const flow = { x: -41.25, y: 77.5 };
  const filled: Rules<Sea> = {
    motes: (mote, input, step) => controls.rules.motes!(Object.assign(mote, { flow }), input, step),
  };
  expect(checkTrace<Sea>(new URL("../testdata/swim.json", import.meta.url), filled)).toBe(160);
});

async function msUntilThrustShows(rules: Controls<Sea>): Promise<number> {
  const sim = await simulate(game, { options: { scene: "gate", crowd: 0 } });
  const thrust = { x: 0, y: 0 };
  const me = sim.join({ ...rules, input: () => ({ thrust }) }, FAR);
  await sim.warmUp();
  thrust.y = 1;
  const pressed = sim.now;
  let shown = Infinity;
  await sim.run(1000, (now) => me.frame.me.motes!.vel.y > 0 && (shown = Math.min(shown, now - pressed)));
  return shown;
}

test("thrust shows within a tick and a frame, and only because it is predicted", async () => {
  expect(await msUntilThrustShows(controls)).toBeLessThanOrEqual(67);
  expect(await msUntilThrustShows({})).toBeGreaterThan(200);
});

test.each([{ roundTrip: 0 }, { roundTrip: 50, jitter: 10 }, FAR])(
  "the own mote glides through lanes and crowds at %o",
  async (link) => {
    const { me, frames, lurches } = await race(link);
    expect(Math.max(...frames.map(({ vel }) => length(vel)))).toBeGreaterThan(70);
    expect(mean(lurches)).toBeLessThan(0.06);
    expect(Math.max(...lurches)).toBeLessThan(RADIUS / 2);
    expect(me.warnings).toEqual([]);
  },
);

test("corrections that did not fade would lurch", async () => {
  const smooth = await race(FAR);
  const snapping = await race(FAR, { ...controls, correction: { snap: 0 } });
  expect(mean(snapping.lurches)).toBeGreaterThan(2 * mean(smooth.lurches));
});

test("without a tolerance, estimating the current would be reported as a broken rule", async () => {
  const { me } = await race({ roundTrip: 100 }, { rules: controls.rules });
  expect(me.warnings.join()).toContain("keeps disagreeing");
});

test("play goes on over a bad link, and is smooth again soon after a stall", async () => {
  const { me, lurches } = await race(BAD_LINK, controls, ({ link }) => link.stall(1500));
  expect(me.room.status.state).toBe("live");
  expect(mean(lurches.slice(480))).toBeLessThan(0.1);
});

test("a stun takes the thrust away for as long on the screen as on the server", async () => {
  const sim = await simulate(game, { options: { scene: "crash", crowd: 0 } });
  const me = sim.join({ ...controls, input: () => ({ thrust: { x: 1, y: 0 } }) }, FAR);
  await sim.run(500);
  sim.join({ ...controls, input: () => ({ thrust: { x: -1, y: 0 } }) }, FAR);
  let crashes = 0;
  me.room.on("crash", () => crashes++);
  await sim.warmUp();
  const stunned: boolean[] = [];
  await sim.run(7000, () => stunned.push(me.frame.me.motes!.stun > 0));
  const [first, last] = [stunned.indexOf(true), stunned.lastIndexOf(true)];
  expect(crashes).toBe(1);
  expect(stunned.slice(first, last)).not.toContain(false);
  // The page learns of it a round trip late, and is free again when its next input will act.
  expect((last - first) * sim.frameMs).toBeGreaterThan(1200 - 350);
  expect((last - first) * sim.frameMs).toBeLessThan(1200);
});

test("the gate turns evenly, also across ±π, and never glides to its next place", async () => {
  const sim = await simulate(game, { options: { scene: "warm", minutes: 30 } });
  const watcher = sim.watch(FAR);
  await sim.warmUp();
  const seen: { gateAngle: number; place: string; next: string }[] = [];
  await sim.run(15_000, () => {
    const { gateAngle, gateX, gateY, nextX, nextY } = watcher.frame.world;
    seen.push({ gateAngle, place: `${gateX},${gateY}`, next: `${nextX},${nextY}` });
  });
  expect(new Set(seen.map(({ place }) => place)).size).toBeGreaterThan(1);
  seen.slice(1).forEach((now, i) => {
    const before = seen[i]!;
    expect(Math.sin(now.gateAngle - before.gateAngle) * 60).toBeCloseTo(0.45, 1);
    expect([before.place, before.next]).toContain(now.place);
  });
});
