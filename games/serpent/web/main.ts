import { Camera, type Controller, element, play, type Point, type View } from "roomtide/shell";
import { Announcer } from "./announcer";
import { Bodies } from "./bodies";
import { controls } from "./controls";
import { Director } from "./director";
import { drawFloor } from "./floor";
import { Follower } from "./follower";
import { Food } from "./food";
import { drawCrown, Radar } from "./radar";
import { sounds } from "./sounds";
import { Sparks } from "./sparks";
import "./style.css";
import { game, type Serpent, type World } from "./types.gen";

/** The mouse steers only when it is this many CSS pixels from the head, which is at the screen's centre. */
const DEAD_ZONE = 10;
/** A mouthful within this many ms of the last continues a run. */
const RUN_MS = 700;

/** Where the player wants to go: a unit vector, or zero for straight on. */
function steering({ source, pointer, move }: Controller): Point {
  const { x, y } = source === "mouse" ? { x: pointer.x - innerWidth / 2, y: pointer.y - innerHeight / 2 } : move;
  const size = Math.hypot(x, y);
  return size > (source === "mouse" ? DEAD_ZONE : 0) ? { x: x / size, y: y / size } : { x: 0, y: 0 };
}

const page = play(game, {
  ...controls,
  goal: "Eat to grow, and make the others run into you.",
  move: "Steer",
  point: "Steer",
  buttons: { boost: { label: "Boost", mouse: "left", keys: ["Space", "ShiftLeft", "ShiftRight"], touch: true } },
  commonView: "The leader",
  input: (controller) => ({ ...steering(controller), boost: controller.held("boost") }),
});

const camera = new Camera();
const director = new Director(camera);
const bodies = new Bodies(camera);
const sparks = new Sparks(camera);
const radar = new Radar();
const follower = new Follower(page);
const announcer = new Announcer(page);
page.hud.areas.right.append(element("div", "corner", announcer.root, radar.root));

let subject: Serpent | undefined;
let [run, ateAt, hummedAt] = [0, 0, 0];
const whole = new WeakSet<Serpent>();

const food = new Food(camera, (by, value) => {
  const now = performance.now();
  if (by !== subject || now - ateAt < 40) return;
  [run, ateAt] = [now - ateAt < RUN_MS ? run + 1 : 0, now];
  page.sound(...sounds.eat(run, value));
});

function burst(s: Serpent): void {
  const distance = Math.hypot(s.x - camera.x, s.y - camera.y);
  const nearness = Math.max(0, 1 - distance / 450);
  sparks.burst(s, bodies.spineOf(s));
  director.shake(5 * nearness ** 3);
  page.sound(...sounds.burst(nearness, (s.x - camera.x) / 300));
}

/** The sounds that go on for as long as the player boosts, or heads for the edge. */
function hum(me: Serpent, world: World, { now }: View): void {
  if (now - hummedAt < 180 || me.state === "burst") return;
  hummedAt = now;
  if (me.boosting) page.sound(...sounds.boost);
  if (Math.hypot(me.x + 110 * me.dirX, me.y + 110 * me.dirY) > world.radius) page.sound(...sounds.edge);
}

page.onFrame(({ world, me: { serpents: me } }, view) => {
  const { now, dt } = view;
  const watched = follower.update(world);
  subject = me ?? watched;
  for (const s of world.serpents) bodies.spineOf(s).follow(s, dt);
  const g = director.begin(view, subject && bodies.spineOf(subject).head, subject?.girth);
  drawFloor(g, camera, view, world.radius);
  food.draw(g, world, me, now, dt);

  // The small lie on top, so that nothing hides under a giant.
  const living = world.serpents.filter((s) => s.state !== "burst").sort((a, b) => b.girth - a.girth);
  for (const s of world.serpents) if (s.state === "burst" && whole.delete(s)) burst(s);
  for (const s of living) {
    whole.add(s);
    bodies.draw(g, s, now, dt, s === me ? steering(page.controller) : undefined);
  }
  sparks.draw(g, dt);
  for (const s of living) {
    const { head } = bodies.spineOf(s);
    if (!camera.sees(head, 60)) continue;
    const named = s !== me || s.state === "hatchling";
    if (named) camera.label(head, s.girth + 2, s === me ? "You" : s.name);
    if (s.id === world.star && world.count > 1) {
      drawCrown(g, { x: head.x, y: head.y - s.girth - (named ? 26 : 8) / camera.scale }, 10 / camera.scale);
    }
  }

  if (me) hum(me, world, view);
  radar.draw(world, subject, view);
  announcer.update(world, me, subject);
});
