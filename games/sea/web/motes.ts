import type { Vec } from "roomtide";
import { colorOf } from "roomtide/shell";
import { disc, glow, ring, TURN } from "./light";
import { length, RADIUS, TOP_SPEED } from "./measures";
import type { Mote } from "./types.gen";

/** A wake has a point for each WAKE_STEP seconds. */
const WAKE_POINTS = 26;
const WAKE_STEP = 0.04;
/** Further than this in one frame is a jump to the start line. */
const JUMP = 60;

/** What is remembered of a mote from frame to frame. */
interface Look {
  /** Where it has been, newest first. */
  readonly wake: Vec[];
  due: number;
  heading: number;
  /** The phase of its tails. */
  beat: number;
}

const looks = new WeakMap<Mote, Look>();

/** The palette's third colour is too like the gate's, so no mote wears it. */
export const tint = (mote: Pick<Mote, "color">): string =>
  colorOf(mote.color % 10 < 2 ? mote.color % 10 : (mote.color % 10) + 1);

function follow(mote: Mote, dt: number): Look {
  let look = looks.get(mote);
  if (!look) looks.set(mote, (look = { wake: [], due: 0, heading: 0, beat: mote.id }));
  const { wake } = look;
  if (wake.length > 0 && Math.hypot(mote.x - wake[0].x, mote.y - wake[0].y) > JUMP) wake.length = 0;
  if ((look.due -= dt) <= 0) {
    look.due = Math.max(0, look.due + WAKE_STEP);
    if (wake.unshift({ x: mote.x, y: mote.y }) > WAKE_POINTS) wake.pop();
  }
  const effort = length(mote.thrust);
  const { x, y } = effort > 0.1 ? mote.thrust : mote.vel;
  const turn = Math.atan2(y, x) - look.heading;
  if (mote.stun > 0) look.heading += 11 * dt;
  else if (x || y) look.heading += (turn - TURN * Math.round(turn / TURN)) * Math.min(1, 18 * dt);
  look.beat += (4 + 18 * effort) * dt;
  return look;
}

/** Paints every wake, and then every mote, so that no wake covers a mote. */
export function paintMotes(
  g: CanvasRenderingContext2D,
  motes: readonly Mote[],
  own: Mote | undefined,
  dt: number,
): void {
  g.save();
  g.lineCap = g.lineJoin = "round";
  for (const mote of motes) {
    paintWake(g, mote, follow(mote, dt).wake);
    if (!mote.stun) glow(g, mote, RADIUS * (3 + (2.5 * length(mote.vel)) / TOP_SPEED), tint(mote), 0.4);
  }
  for (const mote of motes) paintMote(g, mote, looks.get(mote)!);
  if (own) ring(g, own, RADIUS + 5, 2, "#fff");
  g.restore();
}

/** A ribbon that narrows and fades from the mote back. */
function paintWake(g: CanvasRenderingContext2D, mote: Mote, wake: Vec[]): void {
  const end = wake.at(-1);
  if (!end || wake.length < 3) return;
  const fade = g.createLinearGradient(mote.x, mote.y, end.x, end.y);
  fade.addColorStop(0, tint(mote) + "78");
  fade.addColorStop(1, tint(mote) + "00");
  g.fillStyle = fade;
  g.beginPath();
  g.moveTo(mote.x, mote.y);
  const edge = (i: number, side: number) => {
    const [at, ahead] = [wake[i], i > 1 ? wake[i - 2] : mote];
    const [dx, dy] = [ahead.x - at.x, ahead.y - at.y];
    const width = (side * 0.8 * RADIUS * (1 - i / wake.length)) / (Math.hypot(dx, dy) + 0.5);
    g.lineTo(at.x - dy * width, at.y + dx * width);
  };
  for (let i = 1; i < wake.length; i++) edge(i, 1);
  for (let i = wake.length - 1; i > 0; i--) edge(i, -1);
  g.fill();
}

function paintMote(g: CanvasRenderingContext2D, mote: Mote, { heading, beat }: Look): void {
  const stunned = mote.stun > 0;
  const color = stunned ? "#8794a8" : tint(mote);
  const effort = length(mote.thrust);

  g.save();
  g.translate(mote.x, mote.y);
  g.rotate(heading);
  g.strokeStyle = color;
  g.lineWidth = 1.4;
  g.beginPath();
  for (const tail of [-1, 0, 1]) {
    const reach = (tail ? 9 : 14) * (1 + 0.7 * effort);
    g.moveTo(-0.7 * RADIUS, 4 * tail);
    for (let along = 0.125; along <= 1; along += 0.125) {
      const sway = 3 * along * Math.sin(beat - 5 * along + tail);
      g.lineTo(-0.7 * RADIUS - reach * along, tail * (4 + 3 * along) + sway);
    }
  }
  g.stroke();
  disc(g, 0, 0, RADIUS + 1, "#04101f90");
  disc(g, 0, 0, RADIUS, color);
  disc(g, 1.2, 0, 0.68 * RADIUS, "#ffffff55");
  for (const side of [-1, 1]) disc(g, 4, 3.3 * side, stunned ? 0.9 : 1.7, "#07182b");
  if (stunned) {
    for (let star = 0; star < 3; star++) {
      disc(g, 17 * Math.cos((star * TURN) / 3), 17 * Math.sin((star * TURN) / 3), 2, "#fff3a8");
    }
  }
  g.restore();
}
