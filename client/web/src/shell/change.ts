import type { Frame, GameTypes } from "../game";
import { textOf } from "../text";

/** Passes on the frames that show something else than the last. Frames are reused, so it keeps their text. */
export function whenChanged<G extends GameTypes>(draw: (frame: Frame<G>) => void): (frame: Frame<G>) => void {
  let drawn = "";
  return (frame) => {
    const shown = textOf([frame.player, frame.world]);
    if (shown === drawn) return;
    drawn = shown;
    draw(frame);
  };
}
