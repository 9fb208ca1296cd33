import { Camera, colorOf, play } from "roomtide/shell";
import { game } from "./types.gen";

const camera = new Camera({ width: 1024, height: 1024 });

const page = play(game, {
  buttons: { fire: { label: "Tag a dot", mouse: "left" } },
  input(controller) {
    const aim = camera.toWorld(controller.pointer);
    return { dx: controller.move.x, dy: controller.move.y, fire: controller.pressed("fire"), aimX: aim.x, aimY: aim.y };
  },
  predict: {
    // The same step as Apply in dots.go, so your own dot moves before the server answers.
    dots(dot, input, { dt }) {
      dot.x += input.dx * 240 * dt;
      dot.y += input.dy * 240 * dt;
    },
  },
});

page.room.on("tagged", (tag) => {
  camera.ripple(tag, 110, colorOf(tag.by));
  page.sound(tag.by === page.room.info?.player ? { from: 520, to: 1040 } : { from: 320, to: 140, volume: 0.3 });
});

page.onFrame(({ world, me }, view) => {
  camera.begin(view, me.dots ?? world.dots.find((dot) => dot.id === page.following), 1450);
  for (const dot of world.dots) {
    camera.disc(dot, 20, colorOf(dot.id), dot === me.dots);
    camera.label(dot, 28, dot.name);
    camera.arrow(dot, colorOf(dot.id));
  }
  page.hud.scores(world.dots);
  page.hud.banner("", me.dots && world.dots.length < 2 ? "Nobody to tag yet. Send this page's link to a friend." : "");
});
