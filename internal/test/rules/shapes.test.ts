// The real SDK predicts the game in this folder with its translated rules, against the real room.
import type { Rules } from "roomtide";
import { expect, test } from "vitest";
import { simulator } from "../netcode/simulate.testkit";
import { seeded } from "../netcode/time.testkit";
import { rules } from "./web/rules.gen";
import { game, type Input } from "./web/types.gen";

const simulate = simulator("./internal/test/rules.test");

async function drive(rules: Rules<NonNullable<typeof game.types>>) {
  const random = seeded(1);
  const below = (n: number) => Math.floor(random() * n);
  const mood = () => (["calm", "keen", "wild"] as const)[below(3)];
  const input = (): Input => ({
    turn: random() - 0.5,
    pedal: 1.3 - random(),
    wish: mood(),
    stick: { x: random(), y: random() },
    keys: Array.from({ length: below(4) }, () => below(256)),
    gift: { mood: mood(), count: below(12) },
  });
  const sim = await simulate(game);
  const me = sim.join({ rules, input }, { roundTrip: 150, jitter: 20 });
  await sim.warmUp();
  const before = me.room.stats.corrections;
  await sim.run(15_000);
  return { corrections: me.room.stats.corrections - before, warnings: me.warnings, me: me.frame.me };
}

test("rules that read and write every shape need no correction", async () => {
  const { corrections, warnings, me } = await drive(rules);
  expect({ corrections, warnings }).toEqual({ corrections: 0, warnings: [] });
  expect(me.carts!.crashes).toBeGreaterThan(0);
  expect(me.probes!.clock).toBeGreaterThan(1_798_000_000_000 + 450 * 33);
});

test("they would, if one element of a list were wrong", async () => {
  const { corrections } = await drive({
    ...rules,
    probes(probe, input, step) {
      rules.probes!(probe, input, step);
      probe.moods[1] = "wild";
    },
  });
  expect(corrections).toBeGreaterThan(20);
});
