import { element } from "./dom";

/** The canvas and the moment of a frame. One object is reused for every frame. */
export interface View {
  readonly canvas: HTMLCanvasElement;
  /** The canvas's size in CSS pixels. */
  readonly width: number;
  readonly height: number;
  /** Canvas pixels for each CSS pixel. */
  readonly ratio: number;
  /** In ms, on the clock of `performance.now()`. */
  readonly now: number;
  /** Seconds since the last frame, at most 0.1. */
  readonly dt: number;
}

/** A canvas that fills the window. */
export class WindowView implements View {
  readonly canvas = element("canvas", "rt-canvas");
  width = innerWidth;
  height = innerHeight;
  ratio = 1;
  now = performance.now();
  dt = 0;

  constructor(label: string) {
    this.canvas.role = "img";
    this.canvas.ariaLabel = label;
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
    }).observe(this.canvas);
  }

  /** Resizing clears a canvas, so it happens here, just before a frame is drawn. */
  advance(now: number, maxRatio: number): void {
    this.dt = Math.min(Math.max(now - this.now, 0) / 1000, 0.1);
    this.now = now;
    this.ratio = Math.min(devicePixelRatio, maxRatio);
    const width = Math.max(1, Math.round(this.width * this.ratio));
    const height = Math.max(1, Math.round(this.height * this.ratio));
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
  }
}
