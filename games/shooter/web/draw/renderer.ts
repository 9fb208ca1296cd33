import { cross, mix, sub, times, unit, type Vec3 } from "../vec";
import { barModel, Batch, capsuleModel, link, squareModel } from "./batch";
import type { Camera } from "./camera";
import { lightmapSize } from "./light";
import { buildMesh, meshLayout } from "./mesh";
import { patterns, patternSize } from "./pattern";
import { meshShader, propShader, Shape, skyShader, spriteShader } from "./shaders";

/** How a prop takes the light. */
export interface Finish {
  /** From 0 in the shade to 1 in the sun. */
  sun: number;
  /** From 0 for a lit surface to 1 for one that shines by itself. */
  shine?: number;
  /** Turns a bar about its length: its width lies across this heading. */
  yaw?: number;
}

/** Draws the map, and the props and sprites that were added since the last frame, in six calls. */
export class Renderer {
  readonly #gl: WebGL2RenderingContext;
  readonly #camera: Camera;
  readonly #mesh: Batch;
  readonly #capsules: Batch;
  readonly #distant: Batch;
  readonly #bars: Batch;
  readonly #sprites: Batch;
  readonly #use: Record<"mesh" | "prop" | "sky" | "sprite", (seconds: number) => void>;

  constructor(gl: WebGL2RenderingContext, camera: Camera, software: boolean) {
    this.#gl = gl;
    this.#camera = camera;
    const { vertices, lightmap } = buildMesh();
    this.#mesh = new Batch(gl, { vertices, layout: meshLayout });
    this.#capsules = new Batch(gl, capsuleModel(18, 5), [4, 4, 4, 2]);
    this.#distant = new Batch(gl, capsuleModel(7, 2), [4, 4, 4, 2]);
    this.#bars = new Batch(gl, barModel(), [4, 4, 4, 2]);
    this.#sprites = new Batch(gl, squareModel, [4, 3, 3, 4]);
    this.#use = {
      mesh: this.#program(meshShader),
      prop: this.#program(propShader),
      sky: this.#program(skyShader),
      sprite: this.#program(spriteShader),
    };

    this.#texture(0, lightmapSize, lightmap.texels, gl.LINEAR);
    this.#texture(1, patternSize, patterns(), software ? gl.LINEAR_MIPMAP_NEAREST : gl.LINEAR_MIPMAP_LINEAR);
    const sharp = software ? null : gl.getExtension("EXT_texture_filter_anisotropic");
    if (sharp) gl.texParameterf(gl.TEXTURE_2D, sharp.TEXTURE_MAX_ANISOTROPY_EXT, 8);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  capsule(a: Vec3, b: Vec3, radius: number, color: Vec3, { sun, shine = 0, yaw = 0 }: Finish): void {
    const { eye } = this.#camera;
    const small = Math.hypot(a[0] - eye[0], a[1] - eye[1], a[2] - eye[2]) > 6 + 30 * radius;
    (small ? this.#distant : this.#capsules).add(...a, radius, ...b, radius, ...color, shine, yaw, sun);
  }

  /** A bar from `a` to `b`, that reaches `wide` to each side and `tall` up and down. */
  bar(a: Vec3, b: Vec3, wide: number, tall: number, color: Vec3, { sun, shine = 0, yaw = 0 }: Finish): void {
    this.#bars.add(...a, wide, ...b, tall, ...color, shine, yaw, sun);
  }

  /** A rectangle that reaches `u` and `v` from its centre. It adds `color`, and hides `cover` of what is behind. */
  sprite(shape: number, centre: Vec3, u: Vec3, v: Vec3, color: Vec3, cover = 0): void {
    this.#sprites.add(...centre, shape, ...u, ...v, ...color, cover);
  }

  glow(at: Vec3, radius: number, color: Vec3, cover = 0, shape: number = Shape.glow): void {
    this.sprite(shape, at, times(this.#camera.right, radius), times(this.#camera.up, radius), color, cover);
  }

  /** A sprite that lies on the ground. */
  mark(shape: number, at: Vec3, radius: number, color: Vec3, cover = 0): void {
    this.sprite(shape, [at[0], at[1], at[2] + 0.03], [radius, 0, 0], [0, radius, 0], color, cover);
  }

  beam(a: Vec3, b: Vec3, radius: number, color: Vec3, strength: number): void {
    const half = times(sub(b, a), 0.5);
    const across = times(unit(cross(half, sub(a, this.#camera.eye))), radius);
    this.sprite(Shape.beam, mix(a, b, 0.5), half, across, times(color, strength), strength);
  }

  draw(seconds: number): void {
    const gl = this.#gl;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.DEPTH_BUFFER_BIT | gl.COLOR_BUFFER_BIT);
    gl.disable(gl.BLEND);
    gl.enable(gl.CULL_FACE);
    this.#use.prop(seconds);
    this.#bars.draw();
    this.#capsules.draw();
    this.#distant.draw();
    this.#use.mesh(seconds);
    this.#mesh.draw();

    gl.depthMask(false);
    gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(null);
    this.#use.sky(seconds);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.enable(gl.BLEND);
    this.#use.sprite(seconds);
    this.#sprites.draw();
  }

  /** Returns the way to make a program current, with this frame's uniforms. */
  #program(source: [string, string]): (seconds: number) => void {
    const gl = this.#gl;
    const program = link(gl, source);
    const [view, lens, eye, time, pattern] = ["view", "lens", "eye", "time", "patterns"].map((name) =>
      gl.getUniformLocation(program, name),
    );
    return (seconds) => {
      gl.useProgram(program);
      gl.uniformMatrix4fv(view, false, this.#camera.view());
      gl.uniformMatrix3fv(lens, false, this.#camera.lens());
      gl.uniform3fv(eye, this.#camera.eye);
      gl.uniform1f(time, seconds % 1000);
      gl.uniform1i(pattern, 1);
    };
  }

  #texture(slot: number, size: number, texels: Uint8ClampedArray, filter: number): void {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + slot);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, size, size, 0, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    if (filter !== gl.LINEAR) gl.generateMipmap(gl.TEXTURE_2D);
  }
}
