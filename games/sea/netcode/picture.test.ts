import type { Grid, Vec } from "roomtide";
import { expect, test } from "vitest";
import { seeded } from "../../../internal/test/netcode/time.testkit";
import { Coach } from "../web/coach";
import { currentAt, Streaks } from "../web/streaks";
import { length, SIDE } from "../web/measures";
import type { Mote } from "../web/types.gen";

const DT = 1 / 60;
const FAR_EAST = { x: 1e6, y: SIDE / 2 };

function field(cell: (column: number, row: number) => [number, number]): Grid {
  const values = Array.from({ length: 16 * 16 }, (_, i) => cell(i % 16, i >> 4)).flat();
  return { width: 16, height: 16, channels: 2, values };
}

function drawn(streaks: Streaks, currents: Grid, frames: number) {
  for (let i = 0; i < frames; i++) streaks.advance(currents, FAR_EAST, DT);
  return streaks.all.filter(({ light }) => light > 0);
}

test("currents under 5% of the maximum are left out, and all others are drawn", () => {
  for (const speed of [0, 1, 5, 7.5, 7.99, 8.01, 8.75, 20, 80, 160]) {
    for (let angle = 0; angle < 6.28; angle += 0.7) {
      const currents = field(() => [speed * Math.cos(angle), speed * Math.sin(angle)]);
      expect(drawn(new Streaks(300, seeded(1)), currents, 20).length > 0, `${speed}`).toBe(speed > 8);
    }
  }
});

test("no streak outlives its current or strays into faint water", () => {
  const random = seeded(2);
  const streaks = new Streaks(500, random);
  for (let scene = 0; scene < 20; scene++) {
    const currents = field(() => (random() < 0.3 ? [220 * random() - 110, 220 * random() - 110] : [0, 0]));
    for (let frame = 0; frame < 10; frame++) {
      const speeds = drawn(streaks, currents, 1).map(({ x, y }) => length(currentAt(currents, x, y, { x: 0, y: 0 })));
      expect(Math.min(...speeds)).toBeGreaterThanOrEqual(8);
    }
  }
});

test("a streak moves with the water, trails upstream, and is coloured by whether that helps", () => {
  for (let angle = 0; angle < 6.28; angle += 0.3) {
    const [x, y] = [100 * Math.cos(angle), 100 * Math.sin(angle)];
    const [streaks, currents] = [new Streaks(50, seeded(3)), field(() => [x, y])];
    const streak = drawn(streaks, currents, 10).find((s) => Math.hypot(s.x - 512, s.y - 512) < 480)!;
    const before = { ...streak };
    drawn(streaks, currents, 1);
    expect(Math.hypot(streak.x - before.x - x * DT, streak.y - before.y - y * DT)).toBeLessThan(1e-9);
    expect((streak.path.at(-2)! - streak.x) * x + (streak.path.at(-1)! - streak.y) * y).toBeLessThan(0);
    expect(streak.favour).toBeCloseTo(Math.cos(angle), 2);
  }
});

test("a lane is drawn where it is, in every column", () => {
  for (let lane = 0; lane < 16; lane++) {
    const xs = drawn(
      new Streaks(500, seeded(4)),
      field((column) => [0, column === lane ? 80 : 0]),
      60,
    ).map(({ x }) => x);
    expect(xs.length).toBeGreaterThan(20);
    expect(Math.max(...xs.map((x) => Math.abs(x - (lane + 0.5) * 64)))).toBeLessThan(64);
  }
});

test("the coach names each thing once, while it is happening", () => {
  const coach = new Coach();
  const east = (x: number): Vec => ({ x, y: 0 });
  const said = (speed: number, flow: number) => {
    const me = { vel: east(speed), flow: east(flow), thrust: east(1), stun: 0, score: 0 } as Mote;
    return [...new Set(Array.from({ length: 900 }, () => coach.advise(me, DT).split("\n")[0]))].filter(Boolean);
  };
  expect(said(45, 15)).toEqual(["Alone you are slow."]);
  expect(said(170, 150)).toEqual(["You are riding a lane!"]);
  expect(said(10, -60)).toEqual(["Violet water flows against you."]);
  expect([...said(45, 15), ...said(170, 150)]).toEqual([]);
});
