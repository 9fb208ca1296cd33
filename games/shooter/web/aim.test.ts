import { expect, test } from "vitest";
import { assist } from "./assist";
import { MapAim } from "./hud/mapaim";

test("on the map, a player who runs past the pointer's first place keeps its facing, and moving the pointer turns it", () => {
  const [map, pointer] = [new MapAim(), { x: 0, y: 0 }];
  let yaw = 0;
  for (let x = 100; x < 400; x += 7) yaw = map.steer(yaw, { x, y: 100 }, pointer);
  expect(yaw).toBe(0);
  Object.assign(pointer, { x: 400, y: 20 });
  expect(map.steer(yaw, { x: 400, y: 100 }, pointer)).toBeCloseTo(Math.PI / 2);
});

test("aim assist pulls towards an enemy, and not towards a teammate", () => {
  const me = { id: 1, x: 10.5, y: 3, z: 0, health: 100 };
  const pull = (color) => {
    const aim = { yaw: -Math.PI / 2 - 0.1, pitch: 0 };
    const scores = [0, color].map((color, i) => ({ body: i + 1, color }));
    assist(aim, me, { bodies: [me, { ...me, id: 2, x: 8, y: -10.75 }], scores }, 0.1);
    return Math.abs(aim.yaw + Math.PI / 2 + 0.1);
  };
  expect(pull(1)).toBeGreaterThan(0.02);
  expect(pull(0)).toBeCloseTo(0, 9);
});
