import type { Camera } from "./camera";
import { Renderer } from "./renderer";

/** Frames slower than this, in seconds on average, make the picture coarser. */
const slowFrame = 1 / 40;
const sampleSeconds = 1.5;

function drawsInSoftware(): boolean {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = String(info && gl?.getParameter(info.UNMASKED_RENDERER_WEBGL));
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** Keeps a renderer on a canvas through the loss of its context, and the frame rate up. */
export class Surface {
  /** Undefined if the browser has no WebGL 2. */
  renderer: Renderer | undefined;
  readonly #leastRatio: number;
  #seconds = 0;
  #frames = 0;

  constructor(
    private readonly page: { readonly canvas: HTMLCanvasElement; maxRatio: number },
    camera: Camera,
  ) {
    const { canvas } = page;
    const software = drawsInSoftware();
    this.#leastRatio = software ? 0.4 : 0.75;
    page.maxRatio = software ? 0.75 : Math.min(devicePixelRatio, 2);
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: !software, powerPreference: "high-performance" });
    if (!gl) return;
    const build = () => (this.renderer = new Renderer(gl, camera, software));
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", build);
    build();
  }

  /** Counts a frame that took `dt` seconds. */
  pace(dt: number): void {
    this.#frames++;
    if ((this.#seconds += dt) < sampleSeconds) return;
    if (this.#seconds / this.#frames > slowFrame) {
      this.page.maxRatio = Math.max(this.page.maxRatio * 0.85, this.#leastRatio);
    }
    this.#seconds = this.#frames = 0;
  }
}
