import { describe, expect, test, vi } from "vitest";
import * as wire from "../../../client/web/src/wire/index";
import { steps } from "../../../internal/test/netcode/measure.testkit";
import { BAD_LINK, type Conditions, LINKS } from "../../../internal/test/netcode/simulate.testkit";
import { checkTrace } from "../../../internal/test/netcode/trace.testkit";
import { rules } from "../web/rules.gen";
import { arc } from "../web/vec";
import { arena, playing, wandering, withoutReplay } from "./rig.testkit";

const FAR = LINKS[2]!;
const alone = { bots: "none" };

test.each(["ceiling", "pad", "portal", "ramp"])("movement agrees exactly with Go on the %s trace", (name) => {
  expect(checkTrace(new URL(`../testdata/${name}.json`, import.meta.url), rules)).toBe(150);
});

describe("undisturbed jumps", () => {
  /** Jumps all over the map, and returns the corrections that it took. */
  async function corrections(link: Conditions, jumps: number) {
    const sim = await arena(alone);
    const keys = wandering(1);
    let [started, made] = [false, 0];
    const hopping = () => (started ? { ...keys(), jump: true } : {});
    const me = sim.join(playing(hopping, { move: (what) => (made += +(what === "jump")) }), link);
    await sim.warmUp();
    const before = me.room.stats.corrections;
    started = true;
    while (made < jumps) await sim.run(1000);
    return me.room.stats.corrections - before;
  }

  test("need no correction in 1,000 at 150 ms", async () => expect(await corrections(FAR, 1000)).toBe(0));

  test.each(LINKS.slice(0, 2))("need none at $roundTrip ms", async (link) =>
    expect(await corrections(link, 100)).toBe(0),
  );

  test("need many if the page does not round as the server does", async () => {
    vi.spyOn(wire, "roundFields").mockImplementation(() => undefined);
    expect(await corrections(FAR, 10)).toBeGreaterThan(10);
  });

  test("need many if a snapshot that is still on the ground is believed", async () => {
    withoutReplay();
    expect(await corrections(FAR, 10)).toBeGreaterThan(10);
  });
});

describe("a portal", () => {
  /** Runs east through it, and returns the steps in x that are no part of a run, as the runner and a spectator draw them. */
  async function leaps(link: Conditions, marked = true) {
    const sim = await arena({ ...alone, scene: "portal" });
    let forward = 0;
    const keys = playing(() => ({ forward }));
    const rule = rules.bodies!;
    if (!marked) keys.rules = { bodies: (body, input, step) => rule(body, input, { ...step, teleport() {} }) };
    const viewers = [sim.join(keys, link), sim.watch(link)];
    await sim.warmUp();
    forward = 1;
    const xs: number[][] = [[], []];
    await sim.run(1500, () => viewers.forEach(({ frame }, i) => xs[i]!.push(frame.world.bodies[0]!.x)));
    return xs.map((drawn) => steps(drawn).filter((step) => step < 0 || step > 0.5));
  }

  test.each([...LINKS, { ...BAD_LINK, stalls: undefined }])(
    "is one leap, with no bounce back, at $roundTrip ms",
    async (link) => {
      const once = [expect.closeTo(-50, -0.3)];
      expect(await leaps(link)).toEqual([once, once]);
    },
  );

  test("throws its player back without replay", async () => {
    withoutReplay();
    expect(Math.max(...(await leaps(FAR))[0]!)).toBeGreaterThan(20);
  });

  test("drags its player across the map unless the step is marked as a teleport", async () => {
    expect((await leaps(FAR, false))[0]!.length).toBeGreaterThan(1);
  });
});

test.each([1, 16])("a respawn turns the aim to the spawn point's, with a send threshold of %i", async (full_rate) => {
  const sim = await arena({ full_rate, bots: "hard" });
  const me = sim.join(playing(), FAR);
  sim.join(playing());
  await sim.warmUp();
  // No spawn point faces this way.
  const turned = 1;
  let life = me.frame.me.bodies!.life;
  const aims: number[] = [];
  while (aims.length < 4) {
    await sim.run(1000, () => {
      if (me.frame.me.bodies!.life !== life) aims.push(me.room.aim.yaw);
      life = me.frame.me.bodies!.life;
      me.room.aim.yaw = turned;
    });
  }
  for (const yaw of aims) expect(Math.abs(arc(yaw, turned))).toBeGreaterThan(0.01);
});

describe("on the bad link", () => {
  /** Returns what is still amiss from a second after each stall. */
  async function aftermath() {
    const sim = await arena({ scene: "peace" });
    const me = sim.join(playing(wandering(2)), BAD_LINK);
    await sim.warmUp();
    const seen = { corrections: 0, lateBy: 0, ran: 0 };
    let normal = 0;
    let before = { ...me.frame.me.bodies!, corrections: me.room.stats.corrections };
    await sim.run(45_000, (now) => {
      const [stall, body, { corrections, inputLatency }] = [me.link.stalls.at(-1), me.frame.me.bodies!, me.room.stats];
      expect(me.room.status.state).toBe("live");
      if (!stall) normal = Math.max(normal, inputLatency);
      else if (now > stall.until + 1000 && now < stall.until + 3500) {
        seen.corrections += corrections - before.corrections;
        seen.lateBy = Math.max(seen.lateBy, (inputLatency - normal) / sim.tickMs);
        seen.ran += Math.min(Math.hypot(body.x - before.x, body.y - before.y), 1);
      }
      before = { ...body, corrections };
    });
    expect(me.link.stalls.length).toBeGreaterThan(6);
    return seen;
  }

  test("play goes on, and is back to normal within a second of each stall", async () => {
    const { corrections, lateBy, ran } = await aftermath();
    expect(corrections).toBe(0);
    expect(lateBy).toBeLessThan(1.1);
    expect(ran).toBeGreaterThan(50);
  });

  test("it never is without replay", async () => {
    withoutReplay();
    expect((await aftermath()).corrections).toBeGreaterThan(100);
  });
});
