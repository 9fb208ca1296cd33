import { expect, test } from "vitest";
import { verdict } from "./verdict";

const line = (player, name, score, place) => ({
  id: player,
  owner: 0,
  mote: player,
  player,
  name,
  color: 0,
  score,
  place,
});

test("the verdict is read from the round's results", () => {
  const results = [line(2, "Bo", 4, 2), line(1, "Ann", 9, 1), line(3, "Cy", 4, 2)];
  expect(verdict(results, 1)).toEqual(["You win!", "9 points"]);
  expect(verdict(results, 3)).toEqual(["Ann wins", "Your place: 2 of 3"]);
  expect(verdict(results, undefined)).toEqual(["Ann wins", "9 points"]);
  expect(verdict([line(1, "Ann", 2, 1), line(2, "Bo", 2, 1)], 1)[0]).toBe("A dead heat");
  expect(verdict([], 1)[0]).toBe("Time");
});
