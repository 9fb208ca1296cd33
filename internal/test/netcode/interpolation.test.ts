import { describe, expect, test, vi } from "vitest";
import { PlaybackClock } from "../../../client/web/src/clock";
import * as fields from "../../../client/web/src/fields";
import { type Arena, arena, order, RATES, RUNNER_SPEED, RUNNER_SPIN } from "./arena.testkit";
import { afterDecode } from "./decoder.testkit";
import { spread, steps, wrapped } from "./measure.testkit";
import { BAD_LINK, type Conditions, LINKS, type Simulation, type Viewer } from "./simulate.testkit";

const FRAME_STEP = RUNNER_SPEED / 60;
const TYPICAL = LINKS[1]!;

/** Returns the runner as drawn in each frame of the next `ms`. */
async function follow(sim: Simulation<Arena>, viewer: Viewer<Arena>, ms: number) {
  const drawn: { x: number; y: number; heading: number; tick: number; now: number }[] = [];
  await sim.run(ms, (now) => {
    const runner = viewer.frame.world.runners[0];
    if (runner) drawn.push({ ...runner, tick: viewer.frame.tick, now });
  });
  return Object.assign(drawn, { steps: steps(drawn.map(({ x }) => x)) });
}

async function smoothness(sim: Simulation<Arena>, viewer: Viewer<Arena>, ms = 10_000) {
  const before = viewer.room.stats.extrapolated;
  const drawn = await follow(sim, viewer, ms);
  return { spread: spread(drawn.steps), extrapolated: (viewer.room.stats.extrapolated - before) / drawn.length };
}

function fixInterval(ticks: number): void {
  const { arrived } = PlaybackClock.prototype;
  vi.spyOn(PlaybackClock.prototype, "arrived").mockImplementation(function (this: PlaybackClock, ...args) {
    this.interval = ticks;
    arrived.apply(this, args);
  });
}

async function steady(link: Conditions, rate: number) {
  const { sim, me } = await arena(link, {}, rate);
  return smoothness(sim, me);
}

describe("a body at steady speed", () => {
  const links = [...LINKS, { roundTrip: 50, jitter: 40 }];
  test.each(RATES.flatMap((rate) => links.map((link) => ({ rate, ...link }))))(
    "is drawn evenly at $rate Hz, $roundTrip ms round trip and $jitter ms jitter",
    async ({ rate, ...link }) => {
      const drawn = await steady(link, rate);
      expect(drawn.spread).toBeLessThan(0.05);
      expect(drawn.extrapolated).toBeLessThan(0.01);
    },
  );

  test("is uneven if samples are spaced by arrival and not by tick", async () => {
    let last = { tick: 0, at: 0 };
    vi.spyOn(PlaybackClock.prototype, "arrived").mockImplementation((tick, at) => void (last = { tick, at }));
    vi.spyOn(PlaybackClock.prototype, "tick").mockImplementation((now) => last.tick + (now - last.at - 65) * 0.03);
    expect((await steady(TYPICAL, 30)).spread).toBeGreaterThan(0.05);
  });

  test("is extrapolated too often without the margin for jitter", async () => {
    vi.spyOn(PlaybackClock.prototype, "delay", "get").mockReturnValue(45);
    expect((await steady({ roundTrip: 50, jitter: 40 }, 30)).extrapolated).toBeGreaterThan(0.01);
  });

  test("is drawn evenly for a spectator, who has no me", async () => {
    const { sim } = await arena(TYPICAL);
    const spectator = sim.watch(TYPICAL);
    await sim.warmUp();
    expect((await smoothness(sim, spectator)).spread).toBeLessThan(0.05);
    expect(spectator.frame).toMatchObject({ player: undefined, world: { bodies: [{ secret: 0 }] } });
    expect(spectator.frame.me).toEqual({});
    expect(order(spectator, "echo")).toBe(false);
  });
});

test.each([
  [15, 86.7],
  [20, 65],
  [30, 45],
])("at %i Hz on a steady link the delay is %d ms", async (rate, delay) => {
  const { me } = await arena({ roundTrip: 50 }, {}, rate);
  expect(me.room.stats.delay).toBeCloseTo(delay, 0);
});

describe("a drawn position", () => {
  /** Returns the furthest that the runner was drawn from the line between the samples around the frame's tick. */
  async function stray(link: Conditions) {
    const samples = new Map<number, number>();
    afterDecode(({ header, tables }) => samples.set(header.tick, tables.runners!.rows[0]!.x as number));
    const { sim, me } = await arena(link);
    let worst = 0;
    await sim.run(10_000, () => {
      const [from, to] = [samples.get(Math.floor(me.frame.tick)), samples.get(Math.floor(me.frame.tick) + 1)];
      const { x } = me.frame.world.runners[0]!;
      if (from && to) worst = Math.max(worst, from - x, x - to);
    });
    return worst;
  }

  test.each([...LINKS, BAD_LINK])("lies between its two samples at $roundTrip ms", async (link) => {
    expect(await stray(link)).toBe(0);
  });

  test("does not if it eases towards the samples", async () => {
    let eased = 0;
    const { blend } = fields;
    vi.spyOn(fields, "blend").mockImplementation((channels, from, to, t, out) => {
      blend(channels, from, to, t, out);
      if ("heading" in out) out.x = eased += ((to.x as number) - eased) * 0.2;
    });
    expect(await stray(TYPICAL)).toBeGreaterThan(1);
  });
});

describe("an angle", () => {
  async function widestTurn() {
    const { sim, me } = await arena(TYPICAL);
    const drawn = await follow(sim, me, 5000);
    return Math.max(...steps(drawn.map(({ heading }) => heading)).map((turn) => Math.abs(wrapped(turn))));
  }

  test("takes the shorter arc", async () => {
    expect(await widestTurn()).toBeLessThan((1.1 * RUNNER_SPIN) / 60);
  });

  test("spins the long way round if it is blended as a plain number", async () => {
    const { channelsOf } = fields;
    vi.spyOn(fields, "channelsOf").mockImplementation((all) =>
      channelsOf(all.map((field) => (field.kind === "angle" ? { ...field, kind: "linear" } : field))),
    );
    expect(await widestTurn()).toBeGreaterThan(1);
  });
});

describe("when snapshots stop", () => {
  test.each(RATES)("a body goes on for one interval at %i Hz, and then stands still", async (rate) => {
    let newest = 0;
    afterDecode(({ tables }) => (newest = tables.runners!.rows[0]!.x as number));
    const { sim, me } = await arena(TYPICAL, {}, rate);
    me.link.stall(1500);
    const drawn = await follow(sim, me, 1000);
    expect(drawn.at(-1)!.x - newest).toBeCloseTo(RUNNER_SPEED / rate, 1);
    expect(drawn.steps.slice(-30)).toEqual(Array(30).fill(0));
  });

  test("a body runs on if nothing bounds the extrapolation", async () => {
    fixInterval(1000);
    const { sim, me } = await arena(TYPICAL);
    me.link.stall(1500);
    expect((await follow(sim, me, 1000)).steps.at(-1)).toBeCloseTo(FRAME_STEP, 0);
  });

  test("on the bad link a body never goes backwards, and is even again half a second after each stall", async () => {
    const { sim, me } = await arena(BAD_LINK);
    const drawn = await follow(sim, me, 40_000);
    const calm = ({ now }: { now: number }) =>
      me.link.stalls.every(({ from, until }) => now < from || now > until + 650);
    expect(me.link.stalls.length).toBeGreaterThan(5);
    expect(Math.min(...drawn.steps)).toBeGreaterThan(-0.05);
    expect(spread(drawn.steps.filter((_, i) => calm(drawn[i + 1]!)))).toBeLessThan(0.05);
    expect(me.room.stats.delay).toBeLessThan(100);
  });
});

describe("nothing glides", () => {
  /** Returns the values of y at which the runner was drawn while it jumped by 1,000. */
  async function jump(link: Conditions) {
    const { sim, me } = await arena(link);
    order(me, "jumpRunner", 1000);
    return new Set((await follow(sim, me, 1000)).map(({ y }) => y));
  }

  test.each([...LINKS, BAD_LINK])("across a teleport at $roundTrip ms", async (link) => {
    expect(await jump(link)).toEqual(new Set([0, 1000]));
  });

  test("unless teleports go unmarked", async () => {
    afterDecode(({ tables }) => (tables.runners!.rows[0]!.cuts = 0));
    expect((await jump(TYPICAL)).size).toBeGreaterThan(2);
  });

  test("from where it left the view to where it came back", async () => {
    const { sim, me } = await arena(TYPICAL);
    const before = me.frame.world.runners[0];
    order(me, "hide", 1);
    await sim.run(1000);
    expect(me.frame.world.runners).toEqual([]);
    order(me, "hide", 0);
    expect(Math.max(...(await follow(sim, me, 1000)).steps)).toBeLessThan(1.1 * FRAME_STEP);
    expect(me.frame.world.runners[0]).not.toBe(before);
  });
});

describe("the picture adapts", () => {
  async function halved(link: Conditions) {
    const { sim, me } = await arena(link);
    order(me, "interval", 2);
    const change = await follow(sim, me, 2000);
    return { change, ...(await smoothness(sim, me)) };
  }

  test.each(LINKS)("to half the send rate at $roundTrip ms", async (link) => {
    const drawn = await halved(link);
    expect(Math.min(...drawn.change.steps)).toBeGreaterThan(0.8 * FRAME_STEP);
    expect(drawn.spread).toBeLessThan(0.05);
    expect(drawn.extrapolated).toBeLessThan(0.01);
  });

  test("but not with a fixed interval", async () => {
    fixInterval(1);
    expect((await halved(TYPICAL)).extrapolated).toBeGreaterThan(0.01);
  });

  test.each([400, 0])("to a round trip that changes from 150 to %i ms", async (roundTrip) => {
    const { sim, me } = await arena(LINKS[2]!);
    me.link.conditions.roundTrip = roundTrip;
    await sim.run(2500);
    const drawn = await smoothness(sim, me, 5000);
    expect(drawn.spread).toBeLessThan(0.05);
    expect(drawn.extrapolated).toBeLessThan(0.01);
    expect(me.room.stats.delay).toBeLessThan(70);
  });

  /** Returns the runner's steps as it stops, rests while the room sends nothing, and sets off again. */
  async function rest() {
    const { sim, me } = await arena(TYPICAL);
    order(me, "pause", 1);
    const stopping = await follow(sim, me, 5000);
    const { snapshotsPerSecond } = me.room.stats;
    order(me, "pause", 0);
    return { snapshotsPerSecond, steps: [...stopping.steps, ...(await follow(sim, me, 1000)).steps] };
  }

  test("to a room at rest, which sends next to nothing", async () => {
    const drawn = await rest();
    expect(drawn.snapshotsPerSecond).toBeLessThan(3);
    expect(Math.min(...drawn.steps)).toBe(0);
    expect(Math.max(...drawn.steps)).toBeLessThan(1.1 * FRAME_STEP);
  });

  test("but jumps after a rest if skipped snapshots are spread over it", async () => {
    afterDecode(({ header }) => (header.since = 0));
    expect(Math.max(...(await rest()).steps)).toBeGreaterThan(1.1 * FRAME_STEP);
  });

  test.each(LINKS)("to a planned move at $roundTrip ms, with the same rows and no step back", async (link) => {
    const { sim, me } = await arena(link);
    const before = me.frame.world.runners[0];
    sim.move(40);
    const drawn = await follow(sim, me, 2000);
    expect(Math.min(...drawn.steps)).toBeGreaterThanOrEqual(0);
    expect(Math.max(...drawn.steps)).toBeLessThan(FRAME_STEP + RUNNER_SPEED * 0.04);
    expect(me.frame.world.runners[0]).toBe(before);
  });

  test("to a new timeline, whose ticks go back, with a frame to draw throughout", async () => {
    const { sim, me } = await arena(TYPICAL);
    sim.checkpoint();
    await sim.run(1000);
    sim.crash();
    const drawn = await follow(sim, me, 3000);
    expect(drawn).toHaveLength(180);
    expect(drawn.steps.filter((step) => step < -0.05)).toHaveLength(1);
    expect((await smoothness(sim, me, 2000)).spread).toBeLessThan(0.05);
  });
});
