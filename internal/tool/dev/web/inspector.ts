import "./inspector.css";
import { button, element, setText } from "../../../../client/web/src/shell/dom";
import type { Insides, Overview } from "./data";
import { fill, showShares, showTables } from "./tables";

const REFRESH_MS = 250;
/** A room that is missing for longer than this has ended, rather than lost its worker. */
const MISSING_MS = 8000;

const rooms = choice("Room");
const viewers = choice("Viewer");
const games = choice("Game");
const status = element("p", "status");
const outcome = element("p", "outcome");
const warnings = element("ul", "warnings");
const [state, view] = [element("div", "state"), element("div", "view")];
const [tables, fields] = [element("ul", "shares tables"), element("ul", "shares fields")];
const viewNote = element("p", "note");
const watch = element("a", "rt-button", "Watch");
const removeBots = action("Remove bots", "DELETE", "bots", "The bots have left.");
const panels = element(
  "div",
  "panels",
  panel("State", element("span", "note", "All that the room saves, sent or not"), state),
  panel("View", viewers, viewNote, view),
  element(
    "div",
    "bytes",
    panel("Bytes a second by table", element("span", "note", "All viewers"), tables),
    panel("By field", element("span", "note", "The chosen viewer"), fields),
  ),
);

let chosen = new URLSearchParams(location.search).get("room") ?? "";
let lastSeen = performance.now();

outcome.role = "status";
watch.target = "_blank";
rooms.addEventListener("change", () => choose(rooms.value));
document
  .querySelector("header")!
  .append(
    element("h1", "", "Inspector"),
    rooms,
    games,
    watch,
    element(
      "div",
      "actions",
      action("Add a bot", "POST", "bots", "A bot is joining.", 1),
      action("Add 5", "POST", "bots", "Five bots are joining.", 5),
      removeBots,
      action(
        "Drain the worker",
        "POST",
        "drain",
        "The worker drained: its rooms moved to a new one, and lost nothing.",
      ),
      action(
        "Kill the worker",
        "POST",
        "kill",
        "The worker was killed. A new one recovers its rooms when its lease lapses.",
      ),
    ),
  );
document.body.append(element("main", "", element("div", "lines", status, outcome), warnings, panels));
void refresh();

function choice(label: string): HTMLSelectElement {
  return Object.assign(element("select"), { ariaLabel: label });
}

function panel(title: string, aside: Element, ...content: Element[]): HTMLElement {
  return element("section", "", element("div", "heading", element("h2", "", title), aside), ...content);
}

function action(label: string, method: string, path: string, done: string, count?: number): HTMLButtonElement {
  const made = button(label, path === "kill" ? "rt-button danger" : "rt-button", async () => {
    setText(outcome, "…");
    try {
      const body = JSON.stringify({ game: games.value, room: chosen, count });
      const answer: { error?: { message: string } } = await (await fetch(`/inspect/${path}`, { method, body })).json();
      setText(outcome, answer.error?.message ?? done);
    } catch {
      setText(outcome, "The server did not answer.");
    }
  });
  return made;
}

function choose(id: string): void {
  chosen = id;
  lastSeen = performance.now();
  viewers.value = "0";
  history.replaceState(null, "", id ? `?room=${encodeURIComponent(id)}` : location.pathname);
}

function offer(select: HTMLSelectElement, options: [value: string, label: string][], wanted = select.value): void {
  fill(
    select,
    options,
    () => element("option"),
    (option, [value, label]) => {
      if (option.value !== value) option.value = value;
      setText(option, label);
    },
  );
  if (select.value !== wanted) select.value = options.some(([value]) => value === wanted) ? wanted : options[0]?.[0];
}

async function refresh(): Promise<void> {
  try {
    const query = new URLSearchParams({ room: chosen, viewer: viewers.value });
    if (!document.hidden) show(await (await fetch(`/inspect/data?${query}`)).json());
  } catch {
    lastSeen = performance.now();
    setText(status, "The server is not answering. This page goes on when it is back.");
  }
  setTimeout(refresh, REFRESH_MS);
}

function show(now: Overview): void {
  const listed = now.rooms.some(({ id }) => id === chosen);
  if (listed) lastSeen = performance.now();
  else if (!chosen || performance.now() - lastSeen > MISSING_MS) choose(now.rooms[0]?.id ?? "");
  offer(
    rooms,
    now.rooms.map(({ id, game, players }) => [id, `${game} · ${id} · ${players} seated`]),
    chosen,
  );
  offer(
    games,
    now.games.map((name) => [name, name]),
  );
  rooms.hidden = !now.rooms.length;
  games.hidden = !!chosen;
  panels.hidden = watch.hidden = warnings.hidden = !chosen;
  panels.classList.toggle("stale", !now.room);
  removeBots.disabled = !now.bots;
  if (now.room) showRoom(now.room);
  else if (!chosen) setText(status, "No room is running. Open a game from the lobby, or add a bot.");
  else if (!listed) setText(status, "The room has no worker just now.");
}

function showRoom(room: Insides): void {
  const players = room.players ?? [];
  setText(status, `Tick ${room.tick}`);
  watch.href = `/play/${room.game}?room=${room.id}&watch`;
  offer(viewers, [
    ["0", "Spectators"],
    ...players.map(({ id, name, connected }): [string, string] => [
      `${id}`,
      `${id} · ${name}${connected ? "" : " (away)"}`,
    ]),
  ]);
  fill(warnings, room.warnings ?? [], () => element("li"), setText);
  setText(viewNote, room.view ? "" : "Nothing is being sent to this viewer.");
  showTables(state, room.state ?? []);
  showTables(view, room.view ?? []);
  showShares(tables, room.tables ?? []);
  showShares(fields, room.fields ?? []);
}
