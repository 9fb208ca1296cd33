import { expect, test } from "vitest";
import { Fleet, jwt } from "./fleet.testkit";
import { join, type JoinOptions } from "./index";

const LEAVE = '{"leave":{}}';
const schema = { version: 1, values: {}, input: {}, commands: [{ name: "say", tag: 1 }] };

async function live(options: JoinOptions = {}) {
  const fleet = new Fleet();
  const joined = await fleet.join(options);
  fleet.welcome({ schema });
  return { fleet, ...joined };
}

/** What the newest socket has sent after its join. */
const sent = (fleet: Fleet) => fleet.last.sent.slice(1).map((message) => (message[0] === 3 ? "command" : message));

function watch(promise: Promise<void>) {
  const watched = { done: false };
  void promise.then(() => (watched.done = true));
  return watched;
}

test("the room is closed at once, and its commands are resent until the gateway answers", async () => {
  const { fleet, room, states } = await live();
  room.send("say", {});
  const left = watch(room.leave());
  expect(room.status).toMatchObject({ state: "closed", error: { code: "left" } });
  await fleet.wait(1000);
  expect([left.done, ...sent(fleet)]).toEqual([false, "command", LEAVE, "command"]);
  fleet.close("left", false);
  await fleet.wait(60_000);
  expect([left.done, fleet.last.abandoned, fleet.dialled.length, fleet.wakers.size]).toEqual([true, true, 1, 0]);
  expect(states).toEqual(["live", "closed"]);
});

test("while reconnecting, it reconnects at once to say its last words and free the seat", async () => {
  const { fleet, room, states } = await live();
  fleet.last.socket.closed(1006);
  room.send("say", {});
  room.onWelcome(() => expect.unreachable());
  void room.leave();
  expect(fleet.open()).toMatchObject({ room: "r1", resume: true });
  fleet.welcome({ schema });
  await fleet.wait(0);
  expect(sent(fleet)).toEqual(["command", LEAVE]);
  expect(states).toEqual(["live", "reconnecting", "closed"]);
});

test("without a network it gives up after 10 s", async () => {
  const { fleet, room } = await live();
  fleet.last.socket.closed(1006);
  const left = watch(room.leave());
  await fleet.wait(9999);
  expect(left.done).toBe(false);
  await fleet.wait(1);
  const { length } = fleet.dialled;
  await fleet.wait(60_000);
  expect([left.done, fleet.dialled.length, fleet.last.abandoned]).toEqual([true, length, true]);
});

test("the same player's next join waits for it, and nobody else's does", async () => {
  const { fleet, room } = await live({ token: jwt("ada") });
  const old = fleet.last.socket;
  void room.leave();
  await fleet.join({ token: jwt("ada", 2) });
  expect(fleet.dialled).toHaveLength(1);
  await fleet.join({ token: jwt("bob") });
  expect(fleet.dialled).toHaveLength(2);
  old.deliver({ close: { code: "left", message: "", retry: false } });
  await fleet.wait(0);
  expect(fleet.open().token).toBe(jwt("ada", 2));
});

test("before the welcome it withdraws the join, and does not try another", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join();
  fleet.open();
  const left = watch(room.leave());
  fleet.close("fleet_full", true);
  await fleet.wait(1000);
  expect([left.done, fleet.dialled.length, ...sent(fleet)]).toEqual([true, 1, LEAVE]);
});

test("a command from before the welcome still goes first, and the next join after", async () => {
  const fleet = new Fleet();
  const room = join({ name: "arena" }, { url: "http://a", platform: fleet.platform });
  room.send("say", {});
  void room.leave();
  await fleet.join();
  expect(fleet.dialled).toHaveLength(1);
  fleet.welcome({ schema });
  expect(sent(fleet)).toEqual(["command", LEAVE]);
});

test("while the session is being made it opens no socket", async () => {
  const fleet = new Fleet();
  await join({ name: "arena" }, { url: "http://a", platform: fleet.platform }).leave();
  await fleet.wait(1000);
  expect(fleet.dialled).toEqual([]);
});

test("a spectator has nothing to wait for", async () => {
  const { fleet, room } = await live({ spectate: true });
  fleet.welcome({ player: 0 });
  await room.leave();
  expect(fleet.last.abandoned).toBe(true);
});

test("a command is taken from the welcome to a seat, and not while that seat is being given up", async () => {
  const { fleet, room } = await live();
  const taken: boolean[] = [];
  room.onWelcome(() => taken.push(room.send("say", {})));
  void room.become("spectator");
  taken.push(room.send("say", {}));
  fleet.welcome({ schema, player: 0 });
  void room.become("player");
  fleet.welcome({ schema, player: 2 });
  expect(taken).toEqual([false, false, true]);
});
