import "./lobby.css";
import { saveName, savedName } from "../../../client/web/src/shell/preferences";
import { GameCard } from "./games";
import { watchRooms } from "./rooms";

const cards = new Map<string, GameCard>();
for (const form of document.querySelectorAll<HTMLFormElement>("form.game")) {
  const card = new GameCard(form);
  cards.set(card.name, card);
}

const name = document.querySelector<HTMLInputElement>("#name")!;
name.value = savedName();
name.addEventListener("input", () => saveName(name.value));
name.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  // Without this the same key press would go on to click the button.
  event.preventDefault();
  document.querySelector<HTMLElement>("form.game button")?.focus();
});

watchRooms(cards);
