import type { Frame, GameTypes } from "../game";

/** Passes on the frames that show something else than the last. Frames are reused, so it keeps their text. */
export function whenChanged<G extends GameTypes>(draw: (frame: Frame<G>) => void): (frame: Frame<G>) => void {
  let drawn = "";
  return (frame) => {
    const shown = JSON.stringify([frame.player, frame.world]);
    if (shown === drawn) return;
    drawn = shown;
    draw(frame);
  };
}
