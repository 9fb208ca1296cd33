import type { Vec } from "roomtide";
import { element } from "roomtide/shell";

export const TURN = 2 * Math.PI;
export const GOLD = "#ffd36b";

const SPRITE = 96;
const sprites = new Map<string, HTMLCanvasElement>();

/** Adds a soft light of a `#rrggbb` colour. */
export function glow(g: CanvasRenderingContext2D, { x, y }: Vec, radius: number, color: string, alpha: number): void {
  let sprite = sprites.get(color);
  if (!sprite) {
    sprites.set(color, (sprite = Object.assign(element("canvas"), { width: SPRITE, height: SPRITE })));
    const paint = sprite.getContext("2d")!;
    const fade = paint.createRadialGradient(SPRITE / 2, SPRITE / 2, 0, SPRITE / 2, SPRITE / 2, SPRITE / 2);
    ["ff", "78", "30", "0e", "00"].forEach((opacity, i) => fade.addColorStop(i / 4, color + opacity));
    paint.fillStyle = fade;
    paint.fillRect(0, 0, SPRITE, SPRITE);
  }
  g.save();
  g.globalCompositeOperation = "lighter";
  g.globalAlpha *= alpha;
  g.drawImage(sprite, x - radius, y - radius, 2 * radius, 2 * radius);
  g.restore();
}

export function disc(g: CanvasRenderingContext2D, x: number, y: number, radius: number, color: string): void {
  g.fillStyle = color;
  g.beginPath();
  g.arc(x, y, radius, 0, TURN);
  g.fill();
}

/** Strokes a circle, or a share of one, clockwise from the top. */
export function ring(
  g: CanvasRenderingContext2D,
  at: Vec,
  radius: number,
  width: number,
  color: string,
  share = 1,
): void {
  g.strokeStyle = color;
  g.lineWidth = width;
  g.beginPath();
  g.arc(at.x, at.y, radius, -TURN / 4, (share - 0.25) * TURN);
  g.stroke();
}

export function caption(
  g: CanvasRenderingContext2D,
  x: number,
  y: number,
  size: number,
  color: string,
  text: string,
): void {
  g.font = `800 ${size}px system-ui, sans-serif`;
  g.textAlign = "center";
  g.textBaseline = "middle";
  g.lineJoin = "round";
  g.lineWidth = size / 5;
  g.strokeStyle = "#04101fcc";
  g.strokeText(text, x, y);
  g.fillStyle = color;
  g.fillText(text, x, y);
  g.textBaseline = "alphabetic";
}
