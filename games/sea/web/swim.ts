// The twin of swim in mote.go, operation for operation.
import type { Controls, Vec } from "roomtide";
import type { game, Mote } from "./types.gen";

export type Sea = NonNullable<(typeof game)["types"]>;

/** The width and height of the sea. */
export const SIDE = 1024;
export const RADIUS = 9;
export const MAX_CURRENT = 160;
/** What thrust adds, in the end, to the speed of the water. */
export const STROKE = 30;
export const TOP_SPEED = MAX_CURRENT + STROKE;

const MAX_THRUST = 12.5;
const SWIM_DRAG = MAX_THRUST / STROKE;
const IDLE_DRAG = 1.2;
const CATCH_RATE = 2.2;
const FIN_RATE = 3;
const BOUNCE = 0.6;

export const length = ({ x, y }: Vec): number => Math.sqrt(x * x + y * y);

function swim(mote: Mote, wanted: Vec, dt: number): void {
  let thrust = wanted;
  if (mote.stun > 0) {
    mote.stun--;
    thrust = { x: 0, y: 0 };
  }
  const share = thrust.x * thrust.x + thrust.y * thrust.y > 1 ? 1 / length(thrust) : 1;
  thrust = { x: thrust.x * share, y: thrust.y * share };

  const { vel, flow } = mote;
  const effort = length(thrust);
  let { x, y } = vel;
  if (effort > 0) {
    const [headX, headY, speed] = [thrust.x * (1 / effort), thrust.y * (1 / effort), length(vel)];
    const swing = FIN_RATE * effort * dt;
    const caught = Math.max(flow.x * headX + flow.y * headY - speed, 0);
    const gain = (MAX_THRUST + CATCH_RATE * caught) * effort * dt;
    x = x + (headX * speed - x) * swing + headX * gain;
    y = y + (headY * speed - y) * swing + headY * gain;
  }
  const drag = (effort > 0 ? SWIM_DRAG : IDLE_DRAG) * dt;
  [mote.x, vel.x] = travel(mote.x, x + (flow.x - vel.x) * drag, dt);
  [mote.y, vel.y] = travel(mote.y, y + (flow.y - vel.y) * drag, dt);
  mote.thrust = thrust;
}

function travel(from: number, speed: number, dt: number): [at: number, speed: number] {
  const at = from + speed * dt;
  if (at < RADIUS) return [RADIUS, Math.abs(speed) * BOUNCE];
  if (at > SIDE - RADIUS) return [SIDE - RADIUS, -Math.abs(speed) * BOUNCE];
  return [at, speed];
}

/**
 * The rule is exact, but it takes the current to stay as the last snapshot had
 * it, and knows of no collision. So small errors are normal, and fade unseen.
 */
export const controls = {
  predict: { motes: (mote, input, { dt }) => swim(mote, input.thrust, dt) },
  correction: { speed: 120, snap: 120, tolerance: RADIUS / 3 },
} satisfies Controls<Sea>;
