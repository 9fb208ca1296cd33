// Nested shapes, tile maps and requests, on the game of docs/inventory.md and docs/tilemaps.md.
import type { RoomtideError } from "roomtide";
import { describe, expect, test } from "vitest";
import { rules } from "../homestead/web/rules.gen";
import { game } from "../homestead/web/types.gen";
import { steps } from "./measure.testkit";
import { type Conditions, simulator } from "./simulate.testkit";

const simulate = simulator("./internal/test/homestead/serve");
const LINK = { roundTrip: 100, jitter: 20 };

async function settle(link: Conditions = LINK) {
  const sim = await simulate(game);
  const move = { x: 0, y: 0 };
  const me = sim.join({ input: () => ({ move }), rules }, link);
  const other = sim.watch(link);
  await sim.warmUp();
  /** The cells within reach that are not grass. */
  const obstacles = () =>
    Array.from({ length: 19 * 19 }, (_, i) => ({ x: 503 + (i % 19), y: 503 + Math.floor(i / 19) })).filter(
      ({ x, y }) => me.frame.world.ground.at(x, y) !== "grass",
    );
  /** Starts a sale of the whole bag, and returns how it stands. */
  const sell = (signal?: AbortSignal) => {
    const sale = { outcome: "waiting" as string | number };
    me.room.request("sell", { slots: [0, 1] }, { signal }).then(
      ({ paid }) => (sale.outcome = paid),
      ({ code, name, message }: RoomtideError) =>
        (sale.outcome = code === "refused" ? message : name === "RoomtideError" ? code : name),
    );
    return sale;
  };
  return { sim, me, other, move, obstacles, sell };
}

describe("a row with a nested position", () => {
  test("is predicted against the tiles with no correction, and drawn smoothly for others", async () => {
    const { sim, me, other, move } = await settle();
    const xs: number[] = [];
    const start = me.frame.me.settlers!.body.x;
    move.x = 1;
    await sim.run(50);
    expect(me.frame.me.settlers!.body.x).toBeGreaterThan(start);
    await sim.run(250);
    await sim.run(150, () => xs.push(other.frame.world.settlers[0]!.body.x));
    for (const step of steps(xs)) expect(step).toBeCloseTo(4, 0);

    await sim.run(10_000);
    const { x, y } = me.frame.me.settlers!.body;
    expect([0, 8].map((ahead) => me.frame.world.ground.at((x + ahead) / 32, y / 32) === "grass")).toEqual([
      true,
      false,
    ]);
    expect([me.room.stats.corrections, me.warnings]).toEqual([0, []]);
  });

  test("gives its bag to its owner alone, as the same objects in every frame", async () => {
    const { sim, me, other, obstacles } = await settle();
    const { bag } = me.frame.me.settlers!;
    const [first] = bag;
    me.room.send("dig", obstacles()[0]!);
    await sim.run(400);
    expect([me.frame.me.settlers!.bag === bag, bag[0] === first, bag.length, first!.count]).toEqual([
      true,
      true,
      20,
      1,
    ]);
    expect(other.frame.world.settlers[0]!.bag[0]).toEqual({ kind: "none", count: 0 });
    me.room.send("hold", { index: 0 });
    await sim.run(400);
    expect([other.frame.world.settlers[0]!.hand.count, first!.count]).toEqual([1, 0]);
  });
});

describe("a tile", () => {
  test("goes from one value to the next with none between, and is there throughout a move", async () => {
    const { sim, me, other, obstacles } = await settle();
    const { x, y } = obstacles().find((cell) => me.frame.world.ground.at(cell.x, cell.y) === "rock")!;
    const seen = new Set<unknown>();
    const look = () => [me, other].forEach(({ frame }) => seen.add(frame.world.ground.at(x, y)));
    sim.move();
    await sim.run(500, look);
    me.room.send("dig", { x, y });
    await sim.run(500, look);
    expect([...seen]).toEqual(["rock", "grass"]);
    expect(me.frame.world.ground.at(0, 0)).toBeUndefined();
  });
});

describe("a request", () => {
  test("behind a drag is answered in a round trip and two ticks, and a second one is refused", async () => {
    const { sim, me, obstacles, sell } = await settle();
    const cells = obstacles();
    expect(cells.length).toBeGreaterThan(20);
    for (let i = 0; i < 60; i++) me.room.send("dig", cells[i % cells.length]!);
    const sales = [sell(), sell()];
    await sim.run(LINK.roundTrip + 2 * LINK.jitter + 2 * sim.tickMs);
    expect(sales.map(({ outcome }) => outcome)).toEqual([5 * Math.min(cells.length, 60), "You have nothing to sell."]);
    await sim.run(300);
    expect(me.frame.world.news.map(({ text }) => text.split("\n").length)).toEqual([2]);
  });

  test.each([0, 40, 80, 120])(
    "takes effect once and is answered, with a move and a lost socket %d ms in",
    async (ms) => {
      const { sim, me, obstacles, sell } = await settle();
      me.room.send("dig", obstacles()[0]!);
      const sale = sell();
      await sim.run(ms);
      sim.move();
      me.cut();
      await sim.run(3000);
      expect([sale.outcome, me.frame.me.settlers!.gold]).toEqual([5, 5]);
    },
  );

  test("is given up in a new timeline if the room had taken it, and otherwise sent again", async () => {
    const { sim, me, sell } = await settle();
    sim.checkpoint();
    me.tamper = (message, direction) => (direction === "down" && message[0] === 2 ? undefined : message);
    const taken = sell();
    await sim.run(300);
    sim.crash(500);
    await sim.run(200);
    me.tamper = undefined;
    const kept = sell();
    await sim.run(3000);
    expect([taken.outcome, kept.outcome]).toEqual(["unanswered", "You have nothing to sell."]);
  });

  test("waits 30 s, or for its signal, or until the room closes", async () => {
    const { sim, me, sell } = await settle();
    me.tamper = (message, direction) => (direction === "down" && message[0] === 2 ? undefined : message);
    const [stopped, never] = [new AbortController(), new AbortController()];
    const sales = [sell(), sell(stopped.signal), sell(never.signal), sell(AbortSignal.abort())];
    const outcomes = () => sales.map(({ outcome }) => outcome);
    await sim.run(29_900);
    expect(outcomes()).toEqual(["waiting", "waiting", "waiting", "AbortError"]);
    stopped.abort();
    await sim.run(200);
    expect(outcomes()).toEqual(["unanswered", "AbortError", "waiting", "AbortError"]);
    void me.room.leave();
    sales.push(sell());
    await sim.run(200);
    expect([sales[2]!.outcome, sales[4]!.outcome]).toEqual(["unanswered", "not_sent"]);
  });

  test("that cannot be sent says why", async () => {
    const { me, other } = await settle();
    const tooMany = me.room.request("sell", { slots: new Array<number>(21).fill(0) });
    await expect(tooMany).rejects.toThrow(/sell was not sent: .*slots has 21 elements, and can have at most 20/);
    await expect(me.room.request("dig" as "sell", { slots: [] })).rejects.toThrow(/no request named "dig"/);
    await expect(other.room.request("sell", { slots: [] })).rejects.toMatchObject({ code: "not_sent" });
  });
});
