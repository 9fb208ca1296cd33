import { describe, expect, test, vi } from "vitest";
import { Pacer } from "../../../client/web/src/pacer";
import * as wire from "../../../client/web/src/wire/index";
import { type Arena, arena, RATES, RUNNER_SPEED, steering } from "./arena.testkit";
import { afterDecode } from "./decoder.testkit";
import { mean, steps } from "./measure.testkit";
import { BAD_LINK, type Conditions, LINKS, type Simulation, type Viewer } from "./simulate.testkit";

const FAR = LINKS[2]!;
const walking = steering(() => ({ dx: 1 }));

/** Returns the list to which each input that reaches the gateway is added. */
function arrivals(sim: Simulation<Arena>, viewer: Viewer<Arena>): number[] {
  const times: number[] = [];
  viewer.tamper = (message, direction) => {
    if (direction === "up" && message[0] === 1) times.push(sim.now);
    return message;
  };
  return times;
}

describe("inputs reach the server just in time", () => {
  /** Changes the round trip by `shift`, waits, and returns the share of ticks without exactly one input, and the wait. */
  async function timing(link: Conditions, rate: number, shift: number) {
    const applied: number[] = [];
    afterDecode(({ header }) => applied.push(header.input));
    const { sim, me } = await arena(link, walking, rate);
    me.link.conditions.roundTrip += shift;
    await sim.run(6000);
    applied.length = 0;
    const latencies: number[] = [];
    await sim.run(8000, () => latencies.push(me.room.stats.inputLatency));
    const wait = mean(latencies) - me.link.conditions.roundTrip - (link.jitter ?? 0);
    return { uneven: mean(steps(applied).map((count) => +(count !== 1))), wait };
  }

  test.each(RATES.flatMap((rate) => LINKS.map((link) => ({ rate, ...link }))))(
    "at $rate Hz and $roundTrip ms",
    async ({ rate, ...link }) => {
      const { uneven, wait } = await timing(link, rate, 0);
      expect(uneven).toBeLessThan(0.05);
      expect(wait).toBeLessThan(45);
    },
  );

  test.each([-120, 120])("after the round trip changes by %i ms", async (shift) => {
    const { uneven, wait } = await timing(FAR, 30, shift);
    expect(uneven).toBeLessThan(0.05);
    expect(wait).toBeLessThan(45);
  });

  test("but wait in the queue for good if the client ignores the server's reports", async () => {
    const { report } = Pacer.prototype;
    let reports = 0;
    vi.spyOn(Pacer.prototype, "report").mockImplementation(function (this: Pacer, ...args) {
      if (++reports < 75) report.apply(this, args);
    });
    expect((await timing(FAR, 30, -120)).wait).toBeGreaterThan(45);
  });

  test.each([-8, 8])("and a lead that stays at %i bends the tick by 5 percent and no more", async (lead) => {
    afterDecode(({ header }) => (header.lead = lead));
    const { sim, me } = await arena({ roundTrip: 0 }, walking);
    const times = arrivals(sim, me);
    await sim.run(10_000);
    expect(Math.abs(times.length - (lead < 0 ? 315 : 285))).toBeLessThanOrEqual(1);
  });
});

describe("on the bad link", () => {
  /** Returns by how much input latency, from a second after each stall, exceeded its worst before any. */
  async function lastingLag(rate: number, prepare?: (sim: Simulation<Arena>, me: Viewer<Arena>) => void) {
    const { sim, me } = await arena(BAD_LINK, walking, rate);
    prepare?.(sim, me);
    let [normal, worst] = [0, 0];
    await sim.run(60_000, (now) => {
      const stall = me.link.stalls.at(-1);
      if (!stall) normal = Math.max(normal, me.room.stats.inputLatency);
      else if (now > stall.until + 1000) worst = Math.max(worst, me.room.stats.inputLatency);
      expect(me.room.status.state).toBe("live");
    });
    expect(me.link.stalls.length).toBeGreaterThan(8);
    return (worst - normal) / sim.tickMs;
  }

  test.each(RATES)("input latency at %i Hz is back within a tick of normal a second after each stall", async (rate) => {
    expect(await lastingLag(rate)).toBeLessThan(1.1);
  });

  test("a backlog is lasting lag if no input is ever dropped", async () => {
    const lag = await lastingLag(30, (sim, me) => {
      const queue: Uint8Array[] = [];
      let lastAt = 0;
      me.tamper = (message, direction) => {
        if (direction === "down" || message[0] !== 1) return message;
        queue.push(message);
        if (sim.now === lastAt) return undefined;
        lastAt = sim.now;
        return queue.shift();
      };
    });
    expect(lag).toBeGreaterThan(10);
  });
});

describe("a hidden tab", () => {
  /** Returns how many inputs were sent while the tab was hidden for 30 s, and in the 100 ms after. */
  async function hide(link: Conditions) {
    const { sim, me } = await arena(link, walking);
    const { player } = me.frame;
    me.hidden = true;
    await sim.run(200);
    const times = arrivals(sim, me);
    await sim.run(30_000);
    me.hidden = false;
    await sim.run(link.roundTrip / 2 + 100);
    expect(me.frame.player).toBe(player);
    expect(sim.server.tick - me.frame.tick).toBeLessThan(6);
    return times.length;
  }

  test.each(LINKS)("keeps its seat and returns current, with no burst of inputs, at $roundTrip ms", async (link) => {
    expect(await hide(link)).toSatisfy((inputs: number) => inputs >= 1 && inputs <= 4);
  });

  test("floods the server if it makes up the ticks that it missed", async () => {
    const { advance } = Pacer.prototype;
    vi.spyOn(Pacer.prototype, "advance").mockImplementation(function (this: Pacer, elapsed) {
      return elapsed > 1000 && elapsed < Infinity ? Math.floor(elapsed * 0.03) : advance.call(this, elapsed);
    });
    expect(await hide(FAR)).toBeGreaterThan(100);
  });
});

describe("a shot", () => {
  /** Returns the furthest that the server's rewound runner was from the one on the screen. */
  async function miss(link: Conditions, rate: number) {
    const drawn: number[] = [];
    const found: number[] = [];
    let screen: number | undefined = undefined;
    const firing = steering(() => ({ fire: screen !== undefined && drawn.push(screen) > 0 }));
    const { sim, me } = await arena(link, firing, rate);
    me.room.on("shot", ({ n }) => found.push(n));
    await sim.run(5000, () => (screen = me.frame.world.runners[0]!.x));
    expect(found.length).toBeGreaterThan(4 * rate);
    return Math.max(...found.map((x, i) => Math.abs(x - drawn[i]!)));
  }

  test.each(RATES.flatMap((rate) => LINKS.map((link) => ({ rate, ...link }))))(
    "finds its target where it was drawn, at $rate Hz and $roundTrip ms",
    async ({ rate, ...link }) => expect(await miss(link, rate)).toBeLessThan(RUNNER_SPEED / 1000),
  );

  test("is off if its input carries a whole tick", async () => {
    const { encodeInput } = wire;
    vi.spyOn(wire, "encodeInput").mockImplementation((schema, number, seen, values) =>
      encodeInput(schema, number, Math.ceil(seen), values),
    );
    expect(await miss(FAR, 30)).toBeGreaterThan(1);
  });
});
