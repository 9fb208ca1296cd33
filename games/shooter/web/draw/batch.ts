/** Compiles a program, or throws the driver's complaint. */
export function link(gl: WebGL2RenderingContext, [vertex, fragment]: [string, string]): WebGLProgram {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
    const shader = gl.createShader(type)!;
    gl.shaderSource(shader, i ? fragment : vertex);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(
      `A shader failed: ${shaders.map((s) => gl.getShaderInfoLog(s)).join("")}${gl.getProgramInfoLog(program)}`,
    );
  }
  return program;
}

/** Triangles, and the number of floats in each of their attributes. */
export interface Model {
  vertices: Float32Array;
  layout: number[];
  indices?: Uint16Array;
}

const sum = (sizes: number[]) => sizes.reduce((a, b) => a + b, 0);

/** The most copies of a model in one frame. More are left out. */
const capacity = 2048;

/** A model, and the copies of it that one call draws. */
export class Batch {
  readonly #gl: WebGL2RenderingContext;
  readonly #model: Model;
  readonly #array: WebGLVertexArrayObject;
  readonly #buffer: WebGLBuffer;
  readonly #copies: Float32Array;
  readonly #stride: number;
  #used = 0;

  /** `layout` is that of one copy. With none, the model is drawn once. */
  constructor(gl: WebGL2RenderingContext, model: Model, layout: number[] = []) {
    this.#gl = gl;
    this.#model = model;
    this.#stride = sum(layout);
    this.#copies = new Float32Array(capacity * this.#stride);
    gl.bindVertexArray((this.#array = gl.createVertexArray()));

    let location = 0;
    const attach = (data: Float32Array, sizes: number[], divisor: number) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      sizes.forEach((size, i) => {
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, size, gl.FLOAT, false, sum(sizes) * 4, sum(sizes.slice(0, i)) * 4);
        gl.vertexAttribDivisor(location++, divisor);
      });
      return buffer;
    };
    attach(model.vertices, model.layout, 0);
    this.#buffer = attach(this.#copies, layout, 1);
    if (model.indices) {
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, model.indices, gl.STATIC_DRAW);
    }
  }

  add(...copy: number[]): void {
    if (this.#used === this.#copies.length) return;
    this.#copies.set(copy, this.#used);
    this.#used += this.#stride;
  }

  /** Draws the copies with the current program, and forgets them. */
  draw(): void {
    const gl = this.#gl;
    const { vertices, layout, indices } = this.#model;
    const count = this.#stride ? this.#used / this.#stride : 1;
    if (count === 0) return;
    gl.bindVertexArray(this.#array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    if (this.#used) gl.bufferData(gl.ARRAY_BUFFER, this.#copies, gl.STREAM_DRAW, 0, this.#used);
    if (indices) gl.drawElementsInstanced(gl.TRIANGLES, indices.length, gl.UNSIGNED_SHORT, 0, count);
    else gl.drawArraysInstanced(gl.TRIANGLES, 0, vertices.length / sum(layout), count);
    this.#used = 0;
  }
}

// A prop's vertex is an offset from one of its two ends, which end that is, and a normal. It runs along x.

export function capsuleModel(sides: number, steps: number): Model {
  const vertices: number[] = [];
  const indices: number[] = [];
  for (let ring = 0; ring < 2 * steps + 2; ring++) {
    const end = ring > steps ? 1 : 0;
    const angle = (Math.PI / 2) * ((ring - end) / steps);
    for (let i = 0; i < sides; i++) {
      const around = (2 * Math.PI * i) / sides;
      const normal = [-Math.cos(angle), Math.sin(angle) * Math.cos(around), Math.sin(angle) * Math.sin(around)];
      vertices.push(...normal, end, ...normal);
      const [here, next] = [ring * sides + i, ring * sides + ((i + 1) % sides)];
      if (ring > 1) indices.push(here - sides, next - sides, next);
      if (ring > 0 && ring <= 2 * steps) indices.push(here - sides, next, here);
    }
  }
  return { vertices: new Float32Array(vertices), layout: [4, 3], indices: new Uint16Array(indices) };
}

/** A bar with flat ends and bevelled edges. */
export function barModel(): Model {
  const outline = [
    [1, -0.7],
    [1, 0.7],
    [0.7, 1],
    [-0.7, 1],
    [-1, 0.7],
    [-1, -0.7],
    [-0.7, -1],
    [0.7, -1],
  ];
  const vertices: number[] = [];
  outline.forEach((p, i) => {
    const q = outline[(i + 1) % outline.length];
    const edge = Math.hypot(q[0] - p[0], q[1] - p[1]);
    const face = (normal: number[], ...corners: number[][]) =>
      corners.forEach((c) => vertices.push(0, ...c, ...normal));
    const side = [0, (q[1] - p[1]) / edge, (p[0] - q[0]) / edge];
    face(side, [...p, 0], [...q, 0], [...q, 1], [...p, 0], [...q, 1], [...p, 1]);
    face([-1, 0, 0], [0, 0, 0], [...q, 0], [...p, 0]);
    face([1, 0, 0], [0, 0, 1], [...p, 1], [...q, 1]);
  });
  return { vertices: new Float32Array(vertices), layout: [4, 3] };
}

export const squareModel: Model = {
  vertices: new Float32Array([-1, -1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1]),
  layout: [2],
};
