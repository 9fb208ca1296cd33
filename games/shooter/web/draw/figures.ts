// All that moves or shines: fighters, the weapon in hand, pickups, and the map's fittings.
import { both, cast, pads, portal } from "../level";
import { padRadius } from "../rules.gen";
import { healing, portalLight, white } from "../palette";
import { above, joints, place, pose } from "../pose";
import type { Body, Pickup } from "../types.gen";
import { add, direction, mix, times, type Vec3 } from "../vec";
import type { Camera } from "./camera";
import { lamps, sunlight } from "./light";
import type { Renderer } from "./renderer";
import { Shape } from "./shaders";

const metal: Vec3 = [0.17, 0.19, 0.25];
const plate: Vec3 = [0.93, 0.93, 0.95];
const black: Vec3 = [0, 0, 0];
const bright = { sun: 0, shine: 1 };

/** The colour of a part of a fighter whose suit is `color`. */
export const coat = (look: string, color: Vec3): Vec3 => (look === "suit" ? color : look === "metal" ? metal : plate);

/** How much of the sun reaches a point, from 0 to 1. */
export const sunAt = (at: Vec3): number => Math.min(Math.max(0.5 + sunlight(at), 0), 1);

/** Draws a body's hit capsules. The visor and the lights stand under 2 cm proud of them. */
export function drawFighter(r: Renderer, body: Body, color: Vec3, flash: number, seconds: number): void {
  const chest = above(body, 1.1);
  const finish = { sun: sunAt(chest), shine: flash };
  for (const { a, b, radius, look } of pose(body))
    r.capsule(a, b, radius, mix(coat(look, color), white, flash), finish);

  const trim = (x: number, y: number, z: number, aim: number, radius: number, color: Vec3, shine: number) => {
    const end = (y: number) => place(body, { at: [x, y, z], aim });
    r.capsule(end(y), end(-y), radius, color, { ...finish, shine });
  };
  const { aim = 0 } = joints.crown;
  trim(0.115, 0.05, 1.62, aim, 0.118, [0.04, 0.05, 0.1], 0);
  trim(0.205, 0.06, 1.63, aim, 0.03, mix(color, white, 0.55), 1);
  trim(0.17, 0.04, 1.13, 0, 0.095, plate, 0);
  trim(-0.36, 0.04, 1.24, 0, 0.045, color, 1);

  const drop = cast(chest, [0, 0, -1], 20);
  r.mark(Shape.glow, add(chest, [0, 0, -drop]), 0.75, black, 0.55 / Math.max(drop, 1));
  if (body.shielded)
    r.glow(above(body, 0.95), 1.25, times([0.3, 0.6, 0.9], 0.6 + 0.2 * Math.sin(seconds * 12)), 0, Shape.ring);
}

/** How the weapon in hand is moving. */
export interface Grip {
  /** From 1 at a shot, falling to 0. */
  recoil: number;
  /** Its offset from rest, to the right and up. */
  sway: [number, number];
}

/** The weapon is a model within the body's radius of the eye, so it never pokes into a wall. */
const handScale = 0.25;

/** Draws the weapon in hand, and returns where its muzzle is. */
export function drawWeapon(r: Renderer, camera: Camera, color: Vec3, { recoil, sway }: Grip): Vec3 {
  const side = Math.min(0.33, camera.wide * 0.36);
  const low = 0.1 + camera.tall * 0.31;
  const at = (ahead: number, right: number, up: number) =>
    camera.at(
      (ahead + 0.1 - recoil * 0.07) * handScale,
      (side + right + sway[0] - ahead * 0.02) * handScale,
      (up - low + sway[1] + ahead * (0.02 + recoil * 0.05)) * handScale,
    );
  const lit = { sun: sunAt(camera.eye), yaw: camera.yaw };
  const lamp = { ...lit, shine: 1 };
  const charge = mix(mix(color, white, 0.3), white, recoil);
  const bar = (
    from: number,
    to: number,
    right: number,
    up: number,
    wide: number,
    tall: number,
    color: Vec3,
    finish = lit,
  ) => r.bar(at(from, right, up), at(to, right, up), wide * handScale, tall * handScale, color, finish);
  const limb = (a: Vec3, b: Vec3, radius: number, color: Vec3) =>
    r.capsule(at(...a), at(...b), radius * handScale, color, lit);

  bar(0.2, 0.52, 0, -0.012, 0.028, 0.04, metal);
  bar(0.5, 0.78, 0, 0, 0.04, 0.048, plate);
  bar(0.54, 0.6, 0, 0, 0.042, 0.05, color);
  bar(0.62, 0.75, 0, 0.012, 0.0415, 0.008, charge, lamp);
  bar(0.52, 0.74, 0, 0.052, 0.012, 0.008, metal);
  bar(0.53, 0.55, 0, 0.066, 0.014, 0.01, metal);
  bar(0.78, 1.1, 0, 0.008, 0.017, 0.017, metal);
  bar(0.78, 1.02, 0, -0.036, 0.027, 0.014, plate);
  for (const ahead of [0.82, 0.88, 0.94]) bar(ahead, ahead + 0.018, 0, 0.008, 0.027, 0.027, charge, lamp);
  bar(1.04, 1.13, 0, 0.008, 0.027, 0.027, metal);
  bar(1.09, 1.11, 0, 0.044, 0.004, 0.012, charge, lamp);
  limb([0.86, -0.012, -0.062], [0.81, -0.03, -0.075], 0.043, metal);
  limb([0.78, -0.05, -0.1], [0.45, -0.25, -0.35], 0.048, plate);
  limb([0.66, -0.122, -0.186], [0.45, -0.25, -0.35], 0.056, color);

  const muzzle = at(1.17, 0, 0.008);
  if (recoil > 0.55) {
    r.glow(muzzle, 0.06 * recoil, color, 0.3);
    r.glow(muzzle, 0.035 * recoil, white);
  }
  return muzzle;
}

export function drawPickup(r: Renderer, pickup: Pickup, seconds: number): void {
  const at = above(pickup, 0.65 + 0.1 * Math.sin(seconds * 3 + pickup.id));
  const yaw = seconds * 2 + pickup.id;
  const finish = { sun: 1, shine: 0.5, yaw };
  for (const arm of [direction(yaw, 0), direction(yaw, Math.PI / 2)]) {
    r.bar(add(at, arm, -0.27), add(at, arm, 0.27), 0.09, 0.09, healing, finish);
  }
  r.glow(at, 0.7, times(healing, 0.4));
  r.mark(Shape.ring, above(pickup, 0.02), 0.55, times(healing, 0.6), 0.4);
}

export function drawFittings(r: Renderer, seconds: number): void {
  for (const at of lamps) {
    r.capsule(add(at, [0, 0, -0.1]), add(at, [0, 0, 0.1]), 0.11, [1, 0.82, 0.4], bright);
    for (const up of [-0.22, 0.16])
      r.bar(add(at, [0, 0, up]), add(at, [0, 0, up + 0.06]), 0.14, 0.14, metal, { sun: 0 });
    r.glow(at, 0.5, [0.3, 0.18, 0.04]);
  }
  for (const at of pads) {
    r.mark(Shape.glow, at, padRadius * 1.2, [1, 0.8, 0.25]);
    for (let i = 0; i < 3; i++) {
      const rise = (seconds * 0.7 + i / 3) % 1;
      r.mark(
        Shape.ring,
        add(at, [0, 0, rise * 2]),
        padRadius * (1 - rise * 0.3),
        times([1, 0.8, 0.2], 1 - rise),
        0.6 - rise * 0.6,
      );
    }
  }
  for (const at of both(add(portal.at as Vec3, [-0.05, 0, portal.height / 2]))) {
    const [wide, tall] = [portal.width / 2, portal.height / 2];
    r.sprite(Shape.portal, at, [0, wide, 0], [0, 0, tall], portalLight(at[0]));
    const corner = (y: number, z: number) => add(at, [0, y, z]);
    for (const y of [-wide - 0.2, wide + 0.2]) r.bar(corner(y, -tall), corner(y, tall), 0.22, 0.2, metal, { sun: 0 });
    r.bar(corner(-wide - 0.7, tall + 0.2), corner(wide + 0.7, tall + 0.2), 0.25, 0.22, metal, {
      sun: 0,
      yaw: Math.PI / 2,
    });
  }

  // The beacon over the middle is seen from nearly everywhere, and tells a player where it is.
  const beacon: Vec3 = [0, 0, 10 + 0.15 * Math.sin(seconds)];
  r.capsule(beacon, beacon, 0.75, [0.8, 1, 0.95], { sun: 1, shine: 0.8 });
  r.glow(beacon, 3, [0.15, 0.5, 0.45]);
  for (const [radius, tilt, speed] of [
    [1.3, 0.5, 0.8],
    [1.7, -0.35, -0.5],
  ]) {
    const [u, v] = [direction(seconds * speed, tilt), direction(seconds * speed + Math.PI / 2, 0)];
    const point = (i: number) =>
      add(add(beacon, u, radius * Math.cos((i * Math.PI) / 8)), v, radius * Math.sin((i * Math.PI) / 8));
    for (let i = 0; i < 16; i++) r.capsule(point(i), point(i + 1), 0.06, [1, 0.76, 0.28], { sun: 1, shine: 0.3 });
  }
}
