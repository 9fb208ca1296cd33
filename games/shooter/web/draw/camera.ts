import { add, cross, direction, dot, sub, times, type Vec3 } from "../vec";

const near = 0.04;
const far = 700;

/** Where the picture is taken from. */
export class Camera {
  eye: Vec3 = [0, 0, 0];
  yaw = 0;
  pitch = 0;
  forward: Vec3 = [1, 0, 0];
  right: Vec3 = [0, -1, 0];
  up: Vec3 = [0, 0, 1];
  /** The tangents of half the field of view, across and up. */
  wide = 1;
  tall = 1;

  look(eye: Vec3, yaw: number, pitch: number): void {
    this.eye = eye;
    this.yaw = yaw;
    this.pitch = pitch;
    this.forward = direction(yaw, pitch);
    this.right = direction(yaw - Math.PI / 2, 0);
    this.up = cross(this.right, this.forward);
  }

  /** Sets the field of view for a screen's width over its height: 95 degrees across at 16:9, and never under 65. */
  fit(aspect: number): void {
    this.wide = Math.min(Math.max(0.614 * aspect, 0.64), 1.3);
    this.tall = this.wide / aspect;
  }

  /** The point that is so far ahead, to the right and up. */
  at(ahead: number, right: number, up: number): Vec3 {
    return add(add(add(this.eye, this.forward, ahead), this.right, right), this.up, up);
  }

  /** Whether any of a sphere may be on the screen. */
  shows(centre: Vec3, radius: number): boolean {
    const to = sub(centre, this.eye);
    return Math.abs(dot(to, this.right)) < (dot(to, this.forward) + radius) * this.wide + radius;
  }

  /** Where a point ahead is on the screen, from 0 to 1 across and down. */
  project(point: Vec3): [x: number, y: number] {
    const to = sub(point, this.eye);
    const depth = 2 * dot(to, this.forward);
    return [0.5 + dot(to, this.right) / (depth * this.wide), 0.5 - dot(to, this.up) / (depth * this.tall)];
  }

  /** The matrix from the world to clip space, by columns. */
  view(): number[] {
    const rows = [
      times(this.right, 1 / this.wide),
      times(this.up, 1 / this.tall),
      times(this.forward, (far + near) / (far - near)),
      this.forward,
    ];
    const shift = rows.map((row) => -dot(row, this.eye));
    shift[2] -= (2 * far * near) / (far - near);
    return [...[0, 1, 2].flatMap((axis) => rows.map((row) => row[axis])), ...shift];
  }

  /** The matrix from a place on the screen to its direction, by columns. */
  lens(): number[] {
    return [...times(this.right, this.wide), ...times(this.up, this.tall), ...this.forward];
  }
}
