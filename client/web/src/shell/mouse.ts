import type { ControllerState } from "./controller";
import type { View } from "./view";

const RADIANS_PER_PIXEL = 0.0022;
const BUTTONS = ["mouse:left", "mouse:middle", "mouse:right"];

/** Turns the view by a movement in CSS pixels, or moves the pointer by it while the game is pointing. */
export function drag(state: ControllerState, view: View, dx: number, dy: number, radiansPerPixel: number): void {
  if (state.pointing) {
    state.pointer.x = Math.min(Math.max(state.pointer.x + dx, 0), view.width);
    state.pointer.y = Math.min(Math.max(state.pointer.y + dy, 0), view.height);
  } else {
    state.turned.x += dx * radiansPerPixel;
    state.turned.y += dy * radiansPerPixel;
  }
}

/**
 * Feeds the mouse to the controller. While `locks`, a click takes pointer lock.
 * Without the lock, dragging turns the view. These are mouse events because
 * pointer events say nothing of a second button while the first is down.
 */
export function listenToMouse(state: ControllerState, view: View, locks: () => boolean): void {
  const { canvas } = view;
  const locked = () => document.pointerLockElement === canvas;
  let dragging = false;
  let lockRefused = false;

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("mousedown", (event) => {
    dragging = true;
    if (locks() && !locked()) {
      // The click that takes the lock is not a shot, unless there is no lock to be had.
      const plays = lockRefused || state.pointing;
      if (!state.pointing)
        lock(canvas).then(
          () => (lockRefused = false),
          () => (lockRefused = true),
        );
      if (!plays) return;
    }
    if (!locked()) Object.assign(state.pointer, { x: event.clientX, y: event.clientY });
    state.press(BUTTONS[event.button]);
  });
  addEventListener("mouseup", (event) => {
    dragging = event.buttons !== 0 && dragging;
    state.release(BUTTONS[event.button]);
  });
  addEventListener("mousemove", (event) => {
    if (event.movementX !== 0 || event.movementY !== 0) state.source = "mouse";
    if (locked() || (dragging && event.buttons !== 0 && !state.pointing)) {
      drag(state, view, event.movementX, event.movementY, RADIANS_PER_PIXEL);
    }
    if (!locked()) Object.assign(state.pointer, { x: event.clientX, y: event.clientY });
  });
  document.addEventListener("pointerlockchange", () => {
    document.documentElement.classList.toggle("rt-locked", locked());
    if (!locked()) state.releaseAll();
  });
}

/** Asks for movement without the system's acceleration, which not every platform can give. */
async function lock(canvas: HTMLCanvasElement): Promise<void> {
  try {
    await canvas.requestPointerLock({ unadjustedMovement: true });
  } catch (error) {
    if ((error as Error).name !== "NotSupportedError") throw error;
    await canvas.requestPointerLock();
  }
}
