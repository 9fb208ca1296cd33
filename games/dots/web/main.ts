import { Camera, colorOf, play, type Point } from "roomtide/shell";
import { game } from "./types.gen";

const camera = new Camera({ width: 1024, height: 1024 });
let beside: Point | undefined; // a dot that is near enough to tag by key

const page = play(game, {
  buttons: { fire: { label: "Tag a dot", mouse: "left" }, reach: { label: "Tag one beside you", keys: ["Space"] } },
  input(controller) {
    const near = controller.pressed("reach") ? beside : undefined;
    const { x: aimX, y: aimY } = near ?? camera.toWorld(controller.pointer);
    return { dx: controller.move.x, dy: controller.move.y, fire: controller.pressed("fire") || !!near, aimX, aimY };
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

page.onFrame(({ world, me: { dots: me } }, view) => {
  camera.begin(view, me ?? world.dots.find((dot) => dot.id === page.following), 1450);
  beside = world.dots.find((dot) => me && dot !== me && Math.hypot(dot.x - me.x, dot.y - me.y) < 120);
  for (const dot of world.dots) {
    camera.disc(dot, 20, colorOf(dot.id), dot === me);
    camera.label(dot, 28, dot.name);
    camera.arrow(dot, colorOf(dot.id));
  }
  page.hud.scores(world.dots);
  page.hud.banner("", me && world.dots.length < 2 ? "Nobody to tag yet. Send this page's link to a friend." : "");
});
