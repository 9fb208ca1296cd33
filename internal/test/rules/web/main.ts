// The page of docs/prediction.md. It is only type-checked.
import { play } from "roomtide/shell";
import { rules } from "./rules.gen";
import { game, type Input } from "./types.gen";

const extras: Omit<Input, "turn" | "pedal"> = {
  wish: "calm",
  stick: { x: 0, y: 0 },
  keys: [],
  gift: { mood: "calm", count: 0 },
};

const page = play(game, {
  rules,
  input: ({ move }) => ({ turn: move.x, pedal: -move.y, ...extras }),
  stepped: {
    carts(cart, before) {
      if (before.speed > 4 && cart.speed === 0) page.sound({ from: 200, to: 60 });
    },
  },
});
