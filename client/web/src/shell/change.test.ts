import { expect, test } from "vitest";
import { whenChanged } from "./change";

test("a page of elements is drawn again for a change of world or seat, and not for time passing", () => {
  const card = { id: 1, owner: 1, rank: 3 };
  const frame = { world: { hands: [card] }, player: 1 as number | undefined, me: {}, tick: 0 };
  const drawn: number[] = [];
  const draw = whenChanged(({ tick }) => drawn.push(tick));
  for (; frame.tick < 7; frame.tick++) {
    if (frame.tick === 2) card.rank = 4;
    if (frame.tick === 5) frame.player = undefined;
    draw(frame);
  }
  expect(drawn).toEqual([0, 2, 5]);
});
