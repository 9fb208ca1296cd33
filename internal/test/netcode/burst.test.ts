import { expect, test } from "vitest";
import { gallery } from "./gallery.testkit";

const LINK = { roundTrip: 100, jitter: 20 };

/** Places tiles and then buys, all in one frame. Returns the ms until the receipt, and the tiles that it counts. */
async function purchase(tiles: number, name?: string) {
  const { sim, me, order } = await gallery(LINK, {}, name);
  const start = sim.now;
  let receipt = { ms: Infinity, placed: 0 };
  me.room.on("receipt", ({ n }) => (receipt = { ms: sim.now - start, placed: n }));
  for (let n = 0; n < tiles; n++) me.room.send("place", {});
  order("buy");
  await sim.run(4000);
  return receipt;
}

test.each([
  { tiles: 60, ticks: 2 },
  { tiles: 120, ticks: 3 },
])("a purchase behind $tiles tiles takes a round trip and $ticks ticks", async ({ tiles, ticks }) => {
  const { ms, placed } = await purchase(tiles);
  expect(placed).toBe(tiles);
  expect(ms).toBeLessThan(LINK.roundTrip + 2 * LINK.jitter + (ticks * 1000) / 30);
});

test("a purchase behind 60 tiles takes two seconds at one command a tick", async () => {
  const { ms, placed } = await purchase(60, "slow-gallery");
  expect(placed).toBe(60);
  expect(ms).toBeGreaterThan(2000);
});
