import { Camera, colorOf, play, type Point } from "roomtide/shell";
import { rules } from "./rules.gen";
import { game } from "./types.gen";

const camera = new Camera({ width: 1024, height: 1024 });
let beside: Point | undefined; // a dot that is near enough to tag by key
const page = play(game, {
  rules, // Predict in dots.go, so your own dot moves before the server answers
  buttons: { fire: { label: "Tag a dot", mouse: "left" }, reach: { label: "Tag one beside you", keys: ["Space"] } },
  input(c) {
    const { x: aimX, y: aimY } = (c.pressed("reach") && beside) || camera.toWorld(c.pointer);
    return { dx: c.move.x, dy: c.move.y, aimX, aimY, fire: c.pressed("fire") || (c.pressed("reach") && !!beside) };
  },
});
page.room.on("tagged", (tag) => camera.ripple(tag, 110, colorOf(tag.by)));
page.room.on("tagged", ({ by }) => page.sound({ from: 420, to: by === page.room.info?.player ? 1040 : 140 }));
page.onFrame(({ world, me: { dots: me } }, view) => {
  camera.begin(view, me ?? world.dots.find((dot) => dot.id === page.following), 1450);
  beside = world.dots.find((dot) => me && dot !== me && Math.hypot(dot.x - me.x, dot.y - me.y) < 120);
  for (const dot of world.dots) camera.disc(dot, 20, colorOf(dot.id), dot === me);
  for (const dot of world.dots) camera.label(dot, 28, dot.name);
  for (const dot of world.dots) camera.arrow(dot, colorOf(dot.id));
  page.hud.scores(world.dots);
  page.hud.banner("", me && world.dots.length < 2 ? "Nobody to tag yet. Send this page's link to a friend." : "");
});
