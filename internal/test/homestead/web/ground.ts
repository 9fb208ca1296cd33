import type { Camera } from "roomtide/shell";
import type { World } from "./types.gen";

export const TILE = 32;
const CHUNK = 32;
const COLORS = { grass: "#1f4d2e", tree: "#3fae5a", rock: "#8b929c" };

const pictures = new Map<string, { revision: number; canvas: OffscreenCanvas }>();

/** Returns the picture of the chunk that starts at a cell, with a pixel for each cell. */
function picture(ground: World["ground"], left: number, top: number): OffscreenCanvas {
  const [key, revision] = [`${left},${top}`, ground.revision(left, top)];
  const kept = pictures.get(key);
  if (kept?.revision === revision) return kept.canvas;
  const canvas = new OffscreenCanvas(CHUNK, CHUNK);
  const g = canvas.getContext("2d")!;
  for (let y = 0; y < CHUNK; y++) {
    for (let x = 0; x < CHUNK; x++) {
      const cell = ground.at(left + x, top + y);
      g.fillStyle = cell ? COLORS[cell] : "black";
      g.fillRect(x, y, 1, 1);
    }
  }
  pictures.set(key, { revision, canvas });
  return canvas;
}

export function drawGround(g: CanvasRenderingContext2D, camera: Camera, ground: World["ground"]): void {
  const side = CHUNK * TILE;
  g.imageSmoothingEnabled = false;
  for (let top = 0; top < ground.height; top += CHUNK) {
    for (let left = 0; left < ground.width; left += CHUNK) {
      const [x, y] = [left * TILE, top * TILE];
      if (camera.sees({ x: x + side / 2, y: y + side / 2 }, side / 2)) {
        g.drawImage(picture(ground, left, top), x, y, side, side);
      }
    }
  }
}
