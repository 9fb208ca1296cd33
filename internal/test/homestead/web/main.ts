import { RoomtideError } from "roomtide";
import { Camera, colorOf, play } from "roomtide/shell";
import { drawGround, TILE } from "./ground";
import { rules } from "./rules.gen";
import { game, type Stack } from "./types.gen";

const camera = new Camera();
let bag: readonly Stack[] = [];
let said = "";

const page = play(game, {
  buttons: { dig: { label: "Dig", mouse: "left" }, sell: { label: "Sell everything", keys: ["Space"] } },
  input(controller) {
    const { x, y } = camera.toWorld(controller.pointer);
    if (controller.pressed("dig")) page.room.send("dig", { x: Math.floor(x / TILE), y: Math.floor(y / TILE) });
    if (controller.pressed("sell")) void sell(bag.map((_, slot) => slot));
    return { move: controller.move };
  },
  rules,
});

async function sell(slots: number[]): Promise<void> {
  try {
    const receipt = await page.room.request("sell", { slots });
    said = `You earned ${receipt.paid} gold.`;
  } catch (error) {
    if (!(error instanceof RoomtideError)) throw error;
    said = error.code === "refused" ? error.message : "The shop did not answer. Look in your bag.";
  }
}

page.onFrame(({ world, me }, view) => {
  const g = camera.begin(view, me.settlers?.body ?? { x: 512 * TILE, y: 512 * TILE }, 1000);
  drawGround(g, camera, world.ground);
  for (const { body, owner } of world.settlers) camera.disc(body, 12, colorOf(owner));
  bag = me.settlers?.bag ?? [];
  const carried = bag.filter(({ count }) => count > 0).map(({ kind, count }) => `${count} ${kind}`);
  page.hud.banner("", [said, ...carried].join(" "));
});
