import type { Vec } from "roomtide";
import type { Camera } from "roomtide/shell";
import { caption, disc, glow, GOLD, ring, TURN } from "./light";
import { MAX_CURRENT, RADIUS } from "./measures";
import type { Mote, World } from "./types.gen";

/** As gateReach and closeTicks in gate.go. */
const REACH = 52;
const CLOSE_TICKS = 80;
const TICK_RATE = 20;
const SPENT = "#8fa6c4";
const ARROW = "M0 0l-11 7 3-7-3-7z";

/** Whether a mote has passed the gate, or is too late to. */
function doneWith({ gateX, gateY, closing }: World, mote: Mote | undefined): boolean {
  if (!mote || closing === 0) return false;
  return mote.through || Math.hypot(gateX - mote.x, gateY - mote.y) > REACH + (MAX_CURRENT * closing) / TICK_RATE;
}

/** Where a mote should head: the gate, or else its next place. */
export function goalOf(world: World, mote: Mote | undefined): Vec {
  return doneWith(world, mote) ? { x: world.nextX, y: world.nextY } : { x: world.gateX, y: world.gateY };
}

/** Paints the gate, and the place where it will open next. Gold always means "go here". */
export function paintGate(g: CanvasRenderingContext2D, world: World, subject: Mote | undefined, seconds: number): void {
  const passed = doneWith(world, subject);
  const gate = { x: world.gateX, y: world.gateY };
  const color = passed || !world.playing ? SPENT : GOLD;
  g.save();
  if (world.closing > 0) paintNext(g, { x: world.nextX, y: world.nextY }, passed ? GOLD : SPENT, seconds);

  g.globalAlpha = color === GOLD ? 1 : 0.6;
  glow(g, gate, REACH * 2.6, color, 0.3 + 0.06 * Math.sin(4 * seconds));
  ring(g, gate, REACH, 1, color + "50");
  if (world.closing > 0) ring(g, gate, REACH + 13, 2, color + "b0", world.closing / CLOSE_TICKS);
  else if (world.playing) {
    const pulse = (seconds / 1.6) % 1;
    ring(g, gate, REACH * (1 + 1.4 * pulse), 2 * (1 - pulse), `rgb(255 211 107 / ${0.5 * (1 - pulse)})`);
  }
  if (color === GOLD) caption(g, gate.x, gate.y - REACH - 30, 20, GOLD, `+${world.worth}`);

  g.translate(gate.x, gate.y);
  g.rotate(world.gateAngle);
  paintCurtain(g, color, seconds);
  for (const x of [-REACH, REACH]) {
    glow(g, { x, y: 0 }, 30, color, 0.9);
    disc(g, x, 0, 6, color);
    disc(g, x, 0, 3.2, "#fff");
  }
  g.restore();
}

function paintCurtain(g: CanvasRenderingContext2D, color: string, seconds: number): void {
  const haze = g.createLinearGradient(0, -14, 0, 14);
  ["00", "80", "00"].forEach((opacity, i) => haze.addColorStop(i / 2, color + opacity));
  g.fillStyle = haze;
  g.fillRect(-REACH, -14, 2 * REACH, 28);
  g.strokeStyle = "#fff6dc";
  g.lineWidth = 1.3;
  g.beginPath();
  for (const way of [-1, 1]) {
    g.moveTo(-REACH, 0);
    for (let x = -REACH; x <= REACH; x += 2) {
      g.lineTo(x, 3.5 * Math.sin(x / 7 + way * 6 * seconds) * (1 - (x / REACH) ** 2));
    }
  }
  g.stroke();
}

function paintNext(g: CanvasRenderingContext2D, at: Vec, color: string, seconds: number): void {
  glow(g, at, REACH * 2, color, 0.16);
  g.setLineDash([(REACH * TURN) / 44]);
  g.lineDashOffset = -14 * seconds;
  ring(g, at, REACH, 2, color + "c0");
  g.setLineDash([]);
  caption(g, at.x, at.y, 13, color, "NEXT");
}

/** Points the way from a mote to its goal, close enough to be read without looking away from the mote. */
export function paintCompass(g: CanvasRenderingContext2D, camera: Camera, from: Vec, goal: Vec): void {
  const [dx, dy] = [goal.x - from.x, goal.y - from.y];
  g.save();
  g.globalAlpha = Math.min(1, Math.max(0, Math.hypot(dx, dy) / REACH - 1.5));
  g.translate(from.x, from.y);
  g.rotate(Math.atan2(dy, dx));
  g.translate(RADIUS + 33, 0);
  g.fillStyle = GOLD;
  g.fill(new Path2D(ARROW));
  g.restore();
  camera.arrow(goal, GOLD);
}
