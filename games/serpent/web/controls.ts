import type { Controls } from "roomtide";
import type { game, Input, Serpent } from "./types.gen";

export type Arena = NonNullable<(typeof game)["types"]>;

const cruiseSpeed = 80;
const boostSpeed = 144;

/** The twin of serpent.steer, in move.go. */
function steer(s: Serpent, input: Readonly<Input>, dt: number): void {
  let { dirX: x, dirY: y } = s;
  if (input.x !== 0 || input.y !== 0) {
    const [ahead, aside] = [x * input.x + y * input.y, x * input.y - y * input.x];
    const turn = 4 / (Math.floor(s.girth) + 11);
    if (Math.abs(aside) <= turn * ahead) [x, y] = [input.x, input.y];
    else if (aside < 0) [x, y] = [x + turn * y, y - turn * x];
    else [x, y] = [x - turn * y, y + turn * x];
  }
  const size = Math.sqrt(x * x + y * y);
  [s.dirX, s.dirY] = [x / size, y / size];
  s.boosting = input.boost && s.score > 0;
  const distance = (s.boosting ? boostSpeed : cruiseSpeed) * dt;
  s.x += s.dirX * distance;
  s.y += s.dirY * distance;
}

/** How the SDK predicts. It makes no use of the DOM. */
export const controls: Omit<Controls<Arena>, "input"> = {
  // At 60 fps a boost moves the head 2.4 units a frame, and up to 5% more while the
  // clock catches up. A correction may add 0.4, which keeps the sum under 3.
  correction: { speed: 24, snap: 150 },
  predict: {
    serpents(s, input, { dt }) {
      if (s.state !== "burst") steer(s, input, dt);
    },
  },
};
