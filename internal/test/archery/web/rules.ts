import type { Rules } from "roomtide";
import type { game } from "./types.gen";

const SPEED = 600;

/** The twins of the Predict methods in main.go. */
export const rules: Rules<NonNullable<typeof game.types>> = {
  archers(archer, input, step) {
    archer.reload = Math.max(archer.reload - 1, 0);
    if (input.fire && archer.reload === 0) {
      archer.reload = 10;
      step.spawn("arrows", { x: archer.x, y: archer.y, aim: input.aim });
    }
  },
  arrows(arrow, _, step) {
    arrow.x += arrow.aim.x * SPEED * step.dt;
    arrow.y += arrow.aim.y * SPEED * step.dt;
    arrow.flown += SPEED * step.dt;
    if (arrow.flown >= SPEED) step.remove();
  },
};
