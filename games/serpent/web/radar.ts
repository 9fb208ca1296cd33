import { element, type Point, type View } from "roomtide/shell";
import { skinOf, TURN } from "./skin";
import type { Serpent, World } from "./types.gen";

/** The canvas's side in pixels, and the arena's radius on it. */
const SIDE = 240;
const RIM = 114;
const REDRAW_MS = 100;

/** A map of the arena, with the serpents in sight and the leader. */
export class Radar {
  readonly root = Object.assign(element("canvas", "radar"), { width: SIDE, height: SIDE });
  #drawnAt = -Infinity;

  draw(world: World, subject: Serpent | undefined, { now }: View): void {
    if (now - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = now;
    const g = this.root.getContext("2d")!;
    const k = RIM / world.radius;
    const disc = ({ x, y }: Point, radius: number, fill: string, stroke: string) => {
      g.fillStyle = fill;
      g.strokeStyle = stroke;
      g.lineWidth = 3;
      g.beginPath();
      g.arc(x * k, y * k, radius, 0, TURN);
      g.fill();
      g.stroke();
    };
    g.resetTransform();
    g.clearRect(0, 0, SIDE, SIDE);
    g.translate(SIDE / 2, SIDE / 2);
    disc({ x: 0, y: 0 }, RIM, "#070d18c0", "#ff5c78a0");
    g.lineCap = g.lineJoin = "round";
    for (const { body, skin } of world.serpents) {
      g.strokeStyle = skinOf(skin).color;
      g.beginPath();
      for (let i = body.length - 1; i >= 0; i -= 8) g.lineTo(body.points[2 * i] * k, body.points[2 * i + 1] * k);
      g.stroke();
    }
    if (world.star !== subject?.id) drawCrown(g, { x: world.starX * k, y: world.starY * k + 7 }, 11);
    if (subject) disc(subject, 6, "#fff", "#070d18");
  }
}

/** Draws a crown that stands on a point. */
export function drawCrown(g: CanvasRenderingContext2D, { x, y }: Point, size: number): void {
  const outline = [-0.8, 0, -1, -1.15, -0.45, -0.65, 0, -1.4, 0.45, -0.65, 1, -1.15, 0.8, 0];
  g.fillStyle = "#ffd45e";
  g.beginPath();
  for (let i = 0; i < outline.length; i += 2) g.lineTo(x + outline[i] * size, y + outline[i + 1] * size);
  g.fill();
}
