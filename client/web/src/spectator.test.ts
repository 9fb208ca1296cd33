import { expect, test } from "vitest";
import { Fleet } from "./fleet.testkit";
import { messageNumber } from "./wire/index";

const commands = [
  { name: "say", tag: 1, spectators: true },
  { name: "move", tag: 2 },
];
const watching = { player: 0, can_follow: true, schema: { version: 1, values: {}, input: {}, commands } };

async function watch() {
  const fleet = new Fleet();
  const warnings: string[] = [];
  fleet.platform.warn = (message) => warnings.push(message);
  const { room } = await fleet.join({ spectate: true });
  const undelivered: string[] = [];
  room.onUndelivered((command, { code }) => undelivered.push(`${command} ${code}`));
  const say = () => {
    expect(room.send("say", {})).toBe(true);
    return messageNumber(fleet.last.sent.at(-1) as Uint8Array);
  };
  const reconnect = async () => {
    fleet.close("draining", true);
    await fleet.wait(1);
    fleet.welcome(watching);
  };
  return { fleet, room, warnings, undelivered, say, reconnect };
}

test("a spectator sends only what is open to it, and hears of a refusal", async () => {
  const { fleet, room, warnings, undelivered, say } = await watch();
  expect(room.send("say", {})).toBe(false);
  fleet.welcome(watching);
  expect(room.send("move", {})).toBe(false);
  expect(warnings).toEqual([expect.stringContaining("not open to spectators")]);

  const [first, second] = [say(), say()];
  expect(first).toBe(2 ** 30 + 1);
  fleet.last.socket.deliver({ receipt: { command: second, error: { code: "rate_limited", message: "slow down" } } });
  fleet.last.socket.deliver({ receipt: { command: first } });
  await room.leave();
  expect(undelivered).toEqual(["say rate_limited"]);
});

test("a command without a receipt is reported, and never sent again", async () => {
  const { fleet, undelivered, say, reconnect } = await watch();
  fleet.welcome(watching);
  say();
  await reconnect();
  expect(fleet.last.sent).toHaveLength(1);
  await fleet.wait(5000);
  expect(undelivered).toEqual(["say unanswered"]);
});

test("following outlasts a reconnect, and ends when the player leaves", async () => {
  const { fleet, room, reconnect } = await watch();
  const followed = room.follow(3);
  fleet.welcome(watching);
  expect(fleet.last.sent.at(-1)).toBe('{"follow":3}');
  fleet.welcome({ ...watching, following: 3 });
  await followed;
  expect(room.info!.following).toBe(3);

  await reconnect();
  expect(fleet.last.sent.at(-1)).toBe('{"follow":3}');
  fleet.last.socket.deliver({ not_following: { player: 3, error: { code: "not_found", message: "gone" } } });
  await reconnect();
  expect(fleet.last.sent).toHaveLength(1);
});

test("a follow is refused by the room, or here if the welcome does not offer it", async () => {
  const { fleet, room } = await watch();
  fleet.welcome(watching);
  const full = room.follow(3);
  fleet.last.socket.deliver({ not_following: { player: 3, error: { code: "overloaded", message: "full" } } });
  await expect(full).rejects.toMatchObject({ code: "overloaded" });

  fleet.welcome({ ...watching, can_follow: undefined });
  const sent = fleet.last.sent.length;
  await expect(room.follow(3)).rejects.toMatchObject({ code: "refused" });
  expect(fleet.last.sent).toHaveLength(sent);
});
