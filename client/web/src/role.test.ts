import { expect, test } from "vitest";
import { Fleet } from "./fleet.testkit";

test("a refused change of role leaves the viewer live, and a granted one is what reconnects", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join({ code: "k01 v7x", spectate: true });
  expect(fleet.open()).toMatchObject({ code: "k01 v7x", role: "spectator" });
  fleet.last.socket.deliver({ resume_token: "again" });
  fleet.welcome({ player: 0, code: "K01V7X" });

  const refused = room.become("player");
  expect(fleet.last.sent.at(-1)).toBe('{"become":"player"}');
  fleet.last.socket.deliver({ refused: { code: "room_full", message: "full", retry: false } });
  await expect(refused).rejects.toMatchObject({ code: "room_full" });
  expect(room.status.state).toBe("live");

  const granted = room.become("player");
  fleet.welcome({ code: "K01V7X", team: 2 });
  await granted;
  expect(room.info).toMatchObject({ player: 1, team: 2 });
  fleet.close("draining", true);
  await fleet.wait(1);
  expect(fleet.open()).toEqual({ token: "again", game: "arena", room: "r1", code: "K01V7X", resume: true });
});

test("after a transfer it is the new room that reconnects", async () => {
  const fleet = new Fleet();
  await fleet.join({ code: "K01V7X" });
  fleet.welcome({ code: "K01V7X" });
  fleet.welcome({ room: "r2" });
  fleet.close("draining", true);
  await fleet.wait(1);
  expect(fleet.open()).toEqual({ token: "guest1", game: "arena", room: "r2", resume: true });
});
