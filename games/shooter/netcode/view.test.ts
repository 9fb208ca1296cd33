import { describe, expect, test, vi } from "vitest";
import { PlaybackClock } from "../../../client/web/src/clock";
import { afterDecode } from "../../../internal/test/netcode/decoder.testkit";
import { type Conditions, LINKS } from "../../../internal/test/netcode/simulate.testkit";
import { clear } from "../web/level";
import { above, pose } from "../web/pose";
import { length, sub } from "../web/vec";
import { arena, playing, strafing, wandering } from "./rig.testkit";

describe("an enemy at a corner", () => {
  const near = (metres: number) => metres < 15;

  /** Runs about among bots. Counts those that enter the frame, and gives the distance of each that shows at once. */
  async function entries(link: Conditions, hz: number, sight = "ahead") {
    // Stepping out of a portal in plain sight is not popping in.
    const cuts = new Map<number, { count: number; tick: number }>();
    afterDecode(({ tables, header: { tick } }) => {
      for (const { id, cuts: count } of tables.bodies!.rows)
        if (cuts.get(id)?.count !== count) cuts.set(id, { count, tick });
    });
    const sim = await arena({ scene: "peace", seats: 16, sight, full_rate: hz === 30 ? 2 : 1 });
    const me = sim.join(playing(wandering(link.roundTrip + hz)), link);
    sim.join(playing());
    sim.watch();
    await sim.warmUp();
    const seen = { entered: 0, popped: [] as number[] };
    let drawn = new Set(me.frame.world.bodies);
    await sim.run(60_000, () => {
      const eye = above(me.frame.me.bodies!);
      for (const body of me.frame.world.bodies) {
        if (drawn.has(body) || me.frame.tick < cuts.get(body.id)!.tick + 3) continue;
        seen.entered++;
        if (pose(body).some(({ a, b }) => clear(eye, a) || clear(eye, b)))
          seen.popped.push(length(sub(above(body), eye)));
      }
      drawn = new Set(me.frame.world.bodies);
    });
    expect(seen.entered).toBeGreaterThan(50);
    return seen;
  }

  test.each([30, 15].flatMap((hz) => LINKS.map((link) => ({ hz, ...link }))))(
    "never pops in at $hz Hz and $roundTrip ms",
    async ({ hz, ...link }) => {
      const { entered, popped } = await entries(link, hz);
      expect(popped.filter(near)).toEqual([]);
      // Sight is sampled, so a far body can be missed in a slit between two solids.
      expect(popped.length / entered).toBeLessThan(0.05);
    },
  );

  test("pops in if the server looks only from where the player is", async () => {
    expect((await entries(LINKS[2]!, 30, "now")).popped.filter(near).length).toBeGreaterThan(10);
  });
});

describe("when a third person joins a room whose threshold is 2", () => {
  /** Returns how a strafing enemy is drawn before the join, after it, and after the third has left. */
  async function phases(link: Conditions) {
    const sim = await arena({ scene: "range", bots: "none", full_rate: 2 });
    const me = sim.join(playing(), link);
    await sim.run(1000);
    sim.join(playing(strafing()));
    await sim.warmUp();
    const measure = async () => {
      await sim.run(1000);
      const before = me.room.stats.extrapolated;
      await sim.run(10_000);
      const { snapshotsPerSecond: hz, delay, extrapolated } = me.room.stats;
      return { hz, delay, extrapolated: (extrapolated - before) / 600 };
    };
    const before = await measure();
    const third = sim.join(playing());
    const during = await measure();
    third.room.leave();
    return [before, during, await measure()] as const;
  }

  test.each(LINKS)("the send rate halves and the page adapts mid-round, at $roundTrip ms", async (link) => {
    const all = await phases(link);
    expect(all.map(({ hz }) => Math.round(hz / 5) * 5)).toEqual([30, 15, 30]);
    for (const { extrapolated } of all) expect(extrapolated).toBeLessThan(0.01);
    expect(all[1].delay - Math.max(all[0].delay, all[2].delay)).toBeGreaterThan(30);
  });

  test("a page that keeps its delay runs out of snapshots", async () => {
    const { arrived } = PlaybackClock.prototype;
    vi.spyOn(PlaybackClock.prototype, "arrived").mockImplementation(function (this: PlaybackClock, ...args) {
      this.interval = 1;
      arrived.apply(this, args);
    });
    expect((await phases(LINKS[1]!))[1].extrapolated).toBeGreaterThan(0.01);
  });
});
