import { opacity } from "roomtide";
import { Camera, colorOf, play } from "roomtide/shell";
import { rules } from "./rules.gen";
import { game } from "./types.gen";

const camera = new Camera({ width: 2048, height: 2048 });

const page = play(game, {
  buttons: { fire: { label: "Shoot", keys: ["Space"] } },
  input: (controller) => ({ aim: controller.move, fire: controller.pressed("fire") }),
  rules,
  stepped: {
    archers(archer, before) {
      if (archer.reload > before.reload) page.sound({ from: 900, to: 300 });
    },
  },
});

page.onFrame(({ world, me }, view) => {
  camera.begin(view, me.archers, 1450);
  for (const archer of world.archers) camera.disc(archer, 24, colorOf(archer.owner));
  for (const arrow of world.arrows) camera.disc(arrow, 6 * opacity(arrow), colorOf(arrow.owner));
});
