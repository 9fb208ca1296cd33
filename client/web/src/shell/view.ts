import { element } from "./dom";

/** The canvas and the moment of a frame. One object is reused for every frame. */
export interface View {
  readonly canvas: HTMLCanvasElement;
  /** The canvas's size in CSS pixels. */
  readonly width: number;
  readonly height: number;
  /** The part of the canvas that the HUD leaves free, in CSS pixels. Fit into it what must be seen whole. A frame's view always has it. */
  readonly stage?: { readonly x: number; readonly y: number; readonly width: number; readonly height: number };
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
  stage: View["stage"] = { x: 0, y: 0, width: innerWidth, height: innerHeight };
  ratio = 1;
  now = performance.now();
  dt = 0;

  constructor(label: string, stage: HTMLElement) {
    this.canvas.role = "img";
    this.canvas.ariaLabel = label;
    const observer = new ResizeObserver(() => {
      const [whole, free] = [this.canvas, stage].map((part) => part.getBoundingClientRect());
      this.width = whole.width;
      this.height = whole.height;
      this.stage = free.width > 0 && free.height > 0 ? free : whole;
    });
    observer.observe(this.canvas);
    observer.observe(stage);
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
