import type { Camera, View } from "roomtide/shell";
import { TURN } from "./skin";

/** The distance from a tile's centre to its corners, and the width of the glow inside the edge. */
const TILE = 26;
const WARNING = 130;
const COLUMN = TILE * Math.sqrt(3);
const ROW = 1.5 * TILE;
const SHADES = ["#0f1a2d", "#101c30", "#121f35"];

/** Draws the tiled floor, and the arena's edge with the void beyond it. */
export function drawFloor(g: CanvasRenderingContext2D, camera: Camera, view: View, radius: number): void {
  const [halfX, halfY] = [view.width / 2 / camera.scale, view.height / 2 / camera.scale];
  const [left, top] = [camera.x - halfX, camera.y - halfY];
  for (let row = Math.floor(top / ROW); row * ROW < top + 2 * halfY + TILE; row++) {
    for (let column = Math.floor(left / COLUMN); column * COLUMN < left + 2 * halfX + TILE; column++) {
      const [x, y] = [(column + (row & 1) / 2) * COLUMN, row * ROW];
      g.fillStyle = SHADES[(Math.imul(row * 73 + column * 151, row * 31 + column * 17 + 7) >>> 3) % SHADES.length];
      g.beginPath();
      for (let corner = 0; corner < 6; corner++) {
        g.lineTo(x + (TILE - 1.6) * Math.sin((corner * TURN) / 6), y + (TILE - 1.6) * Math.cos((corner * TURN) / 6));
      }
      g.fill();
    }
  }
  if (Math.hypot(camera.x, camera.y) + Math.hypot(halfX, halfY) < radius - WARNING) return;

  const glow = g.createRadialGradient(0, 0, radius - WARNING, 0, 0, radius + WARNING);
  const pulse = 0.36 + 0.07 * Math.sin(view.now / 300);
  glow.addColorStop(0, "#ff3c5a00");
  glow.addColorStop(0.33, `rgb(255 60 90 / ${pulse / 4})`);
  glow.addColorStop(0.5, `rgb(255 60 90 / ${pulse})`);
  glow.addColorStop(0.5, "#7a1230");
  glow.addColorStop(0.62, "#33091b");
  glow.addColorStop(1, "#12040c");
  g.fillStyle = glow;
  g.fillRect(left, top, 2 * halfX, 2 * halfY);
  g.strokeStyle = "#ff9aa8";
  g.lineWidth = 2;
  g.beginPath();
  g.arc(0, 0, radius + 1, 0, TURN);
  g.stroke();
}
