import { element, play } from "roomtide/shell";
import { game } from "./types.gen";

const page = play(game, {
  data: { password: location.hash.slice(1) },
  sharedCamera: true,
});

const facts = element("p");
const plough = element("button", "rt-button", "Plough a field");
plough.addEventListener("click", () => page.room.send("plough", {}));
page.hud.areas.middle.append(facts, plough);

page.onChange(({ world, me }) => {
  facts.textContent = `${world.fields} fields, ${world.grain} grain, ${me.villagers?.gems ?? 0} gems`;
  plough.hidden = page.watching;
});
