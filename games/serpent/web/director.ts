import type { Camera, Point, View } from "roomtide/shell";
import { sight } from "./size";

/** How far inside the room's view the screen's corners stay. It covers a predicted head's lead, and a body's girth. */
const MARGIN = 70;

/** Keeps the camera on a head, and draws back as the serpent grows. */
export class Director {
  readonly #centre = { x: 0, y: 0 };
  #corner = Infinity;
  /** The strength of the screen's shaking, in the world's units. */
  #shake = 0;

  constructor(private readonly camera: Camera) {
    camera.smallestScreen = 680;
  }

  shake(strength: number): void {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.#shake = Math.max(this.#shake, strength);
  }

  /** Starts a frame. With no head the camera stays where it was. */
  begin(view: View, head: Point | undefined, girth = 6): CanvasRenderingContext2D {
    const { width, height, now, dt } = view;
    const corner = sight(girth) - MARGIN;
    // Beyond the room's view there is nothing to draw, so it zooms in at once when that has shrunk by much.
    this.#corner = Math.min(corner + (this.#corner - corner) * Math.exp(-2 * dt), corner + 10);
    this.#shake *= Math.exp(-7 * dt);
    if (head) {
      this.#centre.x = head.x + this.#shake * Math.sin(now / 17);
      this.#centre.y = head.y + this.#shake * Math.cos(now / 23);
    }
    return this.camera.begin(
      view,
      this.#centre,
      (2 * this.#corner * Math.sqrt(width * height)) / Math.hypot(width, height),
    );
  }
}
