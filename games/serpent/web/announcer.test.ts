import { expect, test, vi } from "vitest";
import { Announcer } from "./announcer";

vi.mock("roomtide/shell", () => ({ element: () => ({}), setText() {} }));

test.each([
  [1, 2],
  [2, 1],
])("a serpent that bursts head on is told so, whether %i or %i is told of first", (first, second) => {
  let tell, banner;
  const hud = { scores() {}, feed() {}, banner: (title) => (banner = title) };
  const announcer = new Announcer({ room: { on: (_, listener) => (tell = listener) }, hud, sound() {} });
  announcer.update({ leaders: [], people: [] }, { id: 1, state: "alive" }, undefined);
  const names = ["", "Ann", "Bo"];
  for (const [victim, killer] of [
    [first, second],
    [second, first],
  ]) {
    tell({ victim, killer, victimName: names[victim], killerName: names[killer], score: 5 });
  }
  expect(banner).toBe("You ran into Bo");
});
