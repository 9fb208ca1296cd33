import { expect, test } from "vitest";
import { Fleet } from "./fleet.testkit";

const events = [
  { name: "hello", tag: 1 },
  { name: "news", tag: 2 },
];
const event = (number: number, tag: number) => Uint8Array.of(2, number, 0, 0, tag, 0);

test("events that come in one read with the welcome wait for the code that awaits it, in order", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join();
  const heard: string[] = [];
  room.on("news", () => heard.push("news"));
  const ready = room.ready();
  fleet.welcome({ schema: { version: 1, values: {}, input: {}, events } });
  for (const [i, tag] of [2, 1, 2].entries()) fleet.last.socket.deliver(event(i + 1, tag));
  expect(heard).toEqual(["news"]);
  await ready;
  room.on("hello", () => heard.push("hello"));
  await fleet.wait(0);
  expect(heard).toEqual(["news", "hello", "news"]);

  void room.leave();
  fleet.last.socket.deliver(event(4, 2));
  expect(heard).toHaveLength(3);
});

test("events that wait for a listener still come before the close", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join();
  const heard: string[] = [];
  fleet.welcome({ schema: { version: 1, values: {}, input: {}, events } });
  room.on("news", () => heard.push("news"));
  room.onStatus(({ state }) => heard.push(state));
  for (const tag of [1, 2]) fleet.last.socket.deliver(event(tag, tag));
  fleet.close("kicked", false);
  expect(heard).toEqual(["news", "closed"]);
});
