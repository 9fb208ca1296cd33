import { expect, test } from "vitest";
import { ControllerState, TAP } from "./controller";

const make = (looks = false) =>
  new ControllerState(
    { buttons: { fire: { label: "Fire", mouse: "left", keys: ["KeyF"] }, jump: { label: "Jump", keys: ["Space"] } } },
    looks,
  );

test("a press between two inputs counts in exactly one of them", () => {
  const state = make();
  state.press(TAP);
  state.release(TAP);
  expect(state.held("fire")).toBe(false);
  const read = () => state.sample(() => [state.held("fire"), state.pressed("fire"), state.held("jump")]);
  expect([read(), read()]).toEqual([
    [true, true, false],
    [false, false, false],
  ]);
});

test("a button stays down until its last source is released, and key repeat is no new press", () => {
  const state = make();
  let presses = 0;
  state.onPress("fire", () => presses++);
  for (const source of ["KeyF", "KeyF", "mouse:left"]) state.press(source);
  state.release("KeyF");
  expect([presses, state.held("fire")]).toEqual([1, true]);
  state.release("mouse:left");
  expect(state.held("fire")).toBe(false);
});

test("moving diagonally, or by keys and stick together, is no faster", () => {
  const state = make();
  state.press("KeyW");
  state.press("ArrowRight");
  expect(state.move.x).toBeCloseTo(Math.SQRT1_2);
  expect(state.move.y).toBeCloseTo(-Math.SQRT1_2);
  state.stick.x = 1;
  expect(Math.hypot(state.move.x, state.move.y)).toBeCloseTo(1);
});

test("in a game that looks, the side arrows turn at a rate that the frame rate does not change", () => {
  const turned = (frames: number) => {
    const state = make(true);
    let total = 0;
    state.press("ArrowLeft");
    for (let i = 0; i < frames; i++) state.takeTurn(1 / frames, (right) => (total += right));
    expect(state.move.x).toBe(0);
    return total;
  };
  expect(turned(30)).toBeLessThan(-1);
  expect(turned(144)).toBeCloseTo(turned(30));
});

test("releasing everything leaves no move, turn or press behind", () => {
  const state = make(true);
  for (const source of ["KeyW", "ArrowLeft", "Space"]) state.press(source);
  state.stick.x = state.turned.y = 0.5;
  state.releaseAll();
  state.takeTurn(1, () => expect.unreachable());
  expect(state.sample(() => [state.move, state.held("jump")])).toEqual([{ x: 0, y: 0 }, false]);
});
