import type { ControllerState } from "./controller";

/** Keys that work the page's own buttons while one of them has the focus. */
const NAVIGATION = ["Tab", "Space", "Enter"];

/** Feeds keys to the controller. `shortcuts` are the shell's, by code; a key that the game's buttons use is the game's. */
export function listenToKeys(state: ControllerState, shortcuts: ReadonlyMap<string, () => void>): void {
  const gameKeys = new Set(state.buttons.flatMap(([, button]) => button.keys ?? []));
  addEventListener("keydown", (event) => {
    const { code } = event;
    const target = event.target instanceof Element ? event.target : document.body;
    if (event.metaKey || event.altKey || (event.ctrlKey && !code.startsWith("Control"))) return;
    if (target.closest("input, textarea, select, [contenteditable]") || document.querySelector("dialog[open]")) return;
    if (NAVIGATION.includes(code) && target.closest("button, a")) return;
    // Shift+Tab always reaches the toolbar, so a game that takes Tab is no trap.
    if (code === "Tab" && event.shiftKey) return;
    const shortcut = gameKeys.has(code) ? undefined : shortcuts.get(code);
    if (!shortcut && !state.uses(code)) return;
    event.preventDefault();
    if (!shortcut) state.press(code);
    else if (!event.repeat) shortcut();
  });
  addEventListener("keyup", ({ code }) => {
    // macOS sends no keyup for a key that was let go while Command was down.
    if (code.startsWith("Meta")) state.releaseAll();
    else state.release(code);
  });
}
