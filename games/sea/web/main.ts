import type { Vec } from "roomtide";
import { Camera, play } from "roomtide/shell";
import { Announcer } from "./announcer";
import { controls } from "./controls";
import { goalOf, paintCompass, paintGate } from "./gate";
import { Gauge } from "./gauge";
import { RADIUS, SIDE } from "./measures";
import { paintMotes } from "./motes";
import { Sparks } from "./sparks";
import "./style.css";
import { game, type Mote } from "./types.gen";
import { Water } from "./water";

/** The camera looks this many seconds ahead of its mote. */
const LOOK_AHEAD = 0.6;

const water = new Water();
const sparks = new Sparks();
const camera = new Camera({ width: SIDE, height: SIDE, floor: (g) => water.paintFloor(g) });
const ahead = { x: 0, y: 0 };
let own: Mote | undefined;

const page = play(game, {
  ...controls,
  goal: "Swim through the golden gate. The gold arrow points the way.",
  move: "Swim",
  buttons: matchMedia("(pointer: coarse)").matches
    ? undefined
    : { swim: { label: "Swim to the pointer", mouse: "left" } },
  input(controller): { thrust: Vec } {
    if (!own || !controller.held("swim") || controller.source === "touch") return { thrust: controller.move };
    const to = camera.toWorld(controller.pointer);
    // The wire shortens a long thrust, so only the last few units ease off.
    return { thrust: { x: (to.x - own.x) / (2 * RADIUS), y: (to.y - own.y) / (2 * RADIUS) } };
  },
});
const gauge = new Gauge(page.hud.areas.right);
const announcer = new Announcer(page, camera, sparks);

page.onFrame(({ world, me }, view) => {
  const { dt } = view;
  own = me.motes;
  const subject = own ?? world.motes.find((mote) => mote.id === page.following);
  const goal = goalOf(world, subject);
  for (const axis of ["x", "y"] as const) {
    ahead[axis] += ((subject?.vel[axis] ?? 0) * LOOK_AHEAD - ahead[axis]) * Math.min(1, 1.5 * dt);
  }

  water.advance(world.currents, goal, dt);
  const span = Math.min(view.width, view.height) < 520 ? 1200 : 860;
  const g = camera.begin(view, subject && { x: subject.x + ahead.x, y: subject.y + ahead.y }, span);
  water.paintStreaks(g, camera);
  paintGate(g, world, subject, view.now / 1000);
  paintMotes(g, world.motes, subject, dt);
  for (const mote of world.motes) if (named(mote, world.motes)) camera.label(mote, RADIUS + 4, mote.name);
  if (own?.score === 0) camera.label(own, RADIUS + 6, "You");
  sparks.paint(g, dt);
  if (subject && world.playing) paintCompass(g, camera, subject, goal);

  gauge.show(subject);
  announcer.update(world, own, dt);
});

/** In a shoal, names would hide the motes, so a bot is named only when it swims alone. */
function named(mote: Mote, motes: readonly Mote[]): boolean {
  const covers = (other: Mote) =>
    other !== mote &&
    (!mote.owner || (other.owner > 0 && other !== own && other.id < mote.id)) &&
    Math.hypot(other.x - mote.x, 1.5 * (other.y - mote.y)) * camera.scale < 56;
  return mote !== own && !motes.some(covers);
}
