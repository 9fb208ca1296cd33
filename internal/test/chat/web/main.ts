import { play } from "roomtide/shell";
import { game } from "./types.gen";

const { room, hud } = play(game);

room.on("said", ({ name, text }) => hud.feed({ text: name }, `: ${text}`));
room.onUndelivered((_, error) => hud.feed(`Not sent: ${error.message}`));

export function cheer(): void {
  room.send("say", { text: "Go, Ann!" });
}

export async function glanceAt(player: number): Promise<void> {
  await room.follow(player); // room.info.following is now that player
  await room.follow(); // the common view again
}
