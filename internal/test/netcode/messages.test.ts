import { describe, expect, test } from "vitest";
import { arena, order, RUNNER_SPEED, steering } from "./arena.testkit";
import { LINKS } from "./simulate.testkit";
import { seeded } from "./time.testkit";

const LINK = LINKS[1]!;
const [INPUT, EVENT, COMMAND, RESYNC] = [1, 2, 3, 5];

const upTo = (n: number) => [...Array(n).keys()];

/** Starts a room in which each "echo" command is counted and comes back as an event. */
async function echoing(held?: () => object) {
  const { sim, me } = await arena(LINK, steering(held));
  const heard: number[] = [];
  me.room.on("echo", ({ n }) => heard.push(n));
  let next = 0;
  const chatter = (ms: number) => sim.run(ms, () => Math.floor(sim.now / sim.frameMs) % 6 || order(me, "echo", next++));
  return { sim, me, heard, chatter, sent: () => next };
}

describe("commands and events arrive once and in order", () => {
  test("though a third of them and of their acknowledgements are lost", async () => {
    const { sim, me, heard, chatter, sent } = await echoing();
    const random = seeded(3);
    me.tamper = (message) =>
      (message[0] === EVENT || message[0] === COMMAND) && random() < 1 / 3 ? undefined : message;
    await chatter(3000);
    await sim.run(40_000);
    expect(heard).toEqual(upTo(sent()));
    expect(me.frame.world.counted).toBe(sent());
  });

  test.each([EVENT, COMMAND])("across lost sockets and moves, with no acknowledgement of type %i", async (type) => {
    const { sim, me, heard, chatter, sent } = await echoing();
    const back = type === EVENT ? "up" : "down";
    me.tamper = (message, direction) => (message[0] === type && direction === back ? undefined : message);
    for (const upset of [me.cut, () => sim.move(), me.cut, () => sim.move(400)]) {
      upset();
      await chatter(900);
    }
    await sim.run(3000);
    expect(heard).toEqual(upTo(sent()));
    expect(me.frame.world.counted).toBe(sent());
  });

  test("after a crash, which loses what was acknowledged since the checkpoint and nothing else", async () => {
    const { sim, me, heard, chatter, sent } = await echoing();
    sim.checkpoint();
    await chatter(1000);
    await sim.run(500);
    const lost = sent();
    sim.crash();
    await chatter(3000);
    await sim.run(2000);
    expect(heard).toEqual(upTo(sent()));
    expect(me.frame.world.counted).toBe(sent() - lost);
  });

  test("when sent before the welcome, up to the limit", async () => {
    const { sim, me, heard } = await echoing();
    const early = sim.join({}, LINK);
    expect(upTo(257).map((n) => order(early, "echo", n))).toEqual([...Array(256).fill(true), false]);
    await sim.run(20_000);
    expect(heard).toEqual(upTo(256));
    expect(order(early, "echo")).toBe(true);
    expect(me.room.send("shout" as "order", { do: "", n: 0 })).toBe(false);
  });
});

test("the last event is acknowledged, and acknowledgements keep well within the rate limit", async () => {
  const { sim, me, heard } = await echoing();
  const others = upTo(3).map(() => sim.join({}, LINK));
  await sim.warmUp();
  const acks: number[] = [];
  me.tamper = (message, direction) => {
    if (direction === "up" && message[0] === EVENT) acks.push(message[1]!);
    return message;
  };
  for (const other of others) for (const n of upTo(30)) order(other, "echo", n);
  await sim.run(2000);
  expect(acks.at(-1)).toBe(90);
  expect(heard).toHaveLength(90);
  expect(acks.length).toBeLessThan(25);
});

test("a new socket first gets the inputs of the last 250 ms, and numbers go on", async () => {
  const { sim, me } = await arena({ roundTrip: 300 }, steering());
  const numbers: number[] = [];
  const times: number[] = [];
  me.cut();
  me.tamper = (message, direction) => {
    if (direction === "up" && message[0] === INPUT && times.push(sim.now)) numbers.push(message[1]!);
    return message;
  };
  await sim.run(1200);
  expect(times.filter((at) => at === times[0]).length).toBeOneOf([7, 8]);
  expect(numbers[0]).toBeGreaterThan(70);
  expect(numbers).toEqual(numbers.map((_, i) => numbers[0]! + i));
});

test("a damaged delta costs one resync, and the picture is right again", async () => {
  const { sim, me } = await arena(LINK);
  let [damaged, resyncs] = [false, 0];
  me.tamper = (message, direction) => {
    if (direction === "up" && message[0] === RESYNC) resyncs++;
    if (damaged || message[0]! < 0x80) return message;
    damaged = true;
    return message.subarray(0, 2);
  };
  await sim.run(3000);
  expect(resyncs).toBe(1);
  expect(me.frame.world.runners[0]!.x).toBeCloseTo((me.frame.tick / 30) * RUNNER_SPEED, 1);
});

test.each([1, 2, 3])("mangled messages never throw, and play goes on after a keyframe (seed %i)", async (seed) => {
  const { sim, me } = await arena(
    LINK,
    steering(() => ({ dx: 1 })),
  );
  const random = seeded(seed);
  const below = (n: number) => Math.floor(random() * n);
  me.tamper = (message, direction) => {
    if (direction === "up" || random() < 0.6) return message;
    const mangled = Uint8Array.from(message);
    const kind = below(4);
    if (kind === 0) return mangled.subarray(0, below(mangled.length));
    if (kind === 1) return Uint8Array.from(upTo(below(40)), (i) => (i ? below(256) : [1, 2, 3, 5, 200][below(5)]!));
    // A pong for a ping that was never sent would only confuse the test's gateway.
    if (message[0] !== 4) mangled[1 + below(mangled.length - 1)]! ^= 1 << below(8);
    return mangled;
  };
  await sim.run(30_000, () => {
    if (random() < 0.1) order(me, "echo");
    expect(me.frame.tick).toBeTypeOf("number");
    for (const { x, y } of [...me.frame.world.runners, ...me.frame.world.bodies]) expect(x + y).not.toBeNaN();
  });
  me.tamper = undefined;
  me.cut();
  await sim.run(6000);
  expect(me.room.status.state).toBe("live");
  expect(me.frame.world.runners[0]!.x).toBeCloseTo((me.frame.tick / 30) * RUNNER_SPEED, 1);
  expect(sim.server.tick - me.frame.tick).toBeLessThan(5);
});

test("a closed room reads no more controls, and still draws its last snapshot", async () => {
  let reads = 0;
  const { sim, me, heard } = await echoing(() => (reads++, {}));
  me.room.on("echo", () => me.room.leave());
  order(me, "echo");
  await sim.run(500);
  reads = 0;
  await sim.run(500);
  expect([heard, reads, me.frame.world.counted]).toEqual([[0], 0, 1]);
});

test("an event can wait for the frame that shows its tick, but not for a hidden tab", async () => {
  const { sim, me } = await echoing();
  const other = sim.join({}, LINK);
  await sim.warmUp();
  const seen: string[] = [];
  const note = (when: string, frame = other.frame) =>
    seen.push(`${frame.world.bodies.some(({ x }) => x === 5000) ? "the new row" : "no new row"} ${when}`);
  other.room.on("echo", () => note("on arrival"));
  other.room.on("echo", (_, frame) => note("when drawn", frame), { when: "drawn" });
  order(me, "replace");
  order(me, "echo");
  await sim.run(1000);
  expect(seen).toEqual(["no new row on arrival", "the new row when drawn"]);
  other.hidden = true;
  order(me, "echo");
  await sim.run(1500);
  expect(seen).toHaveLength(4);
});
