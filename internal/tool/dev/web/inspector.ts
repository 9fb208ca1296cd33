import "./inspector.css";
import { button, element, setText } from "../../../../client/web/src/shell/dom";
import type { Insides, Overview } from "./data";
import { fill, showShares, showTables } from "./tables";

const REFRESH_MS = 250;

const rooms = choice("Room");
const viewers = choice("Viewer");
const games = choice("Game");
const status = element("p", "status");
const outcome = element("p", "outcome");
const warnings = element("ul", "warnings");
const [state, view] = [element("div", "state"), element("div", "view")];
const [tables, fields] = [element("ul", "shares tables"), element("ul", "shares fields")];
const viewNote = element("p", "note");
const fieldsNote = element("span", "note");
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
    panel("By field", fieldsNote, fields),
  ),
);

let chosen = new URLSearchParams(location.search).get("room") ?? "";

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
      action("Kill the worker", "POST", "kill", "The worker was killed. A new one recovers its rooms."),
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
      const answer: { error?: { message: string }; added?: number } = await (
        await fetch(`/inspect/${path}`, { method, body })
      ).json();
      setText(
        outcome,
        answer.error?.message ?? (answer.added === count ? done : `The room has seats for only ${answer.added}.`),
      );
    } catch {
      setText(outcome, "The server did not answer.");
    }
  });
  return made;
}

function choose(id: string): void {
  chosen = id;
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
    const now: Overview | false = !document.hidden && (await (await fetch(`/inspect/data?${query}`)).json());
    if (now && query.get("room") === chosen) show(now);
  } catch {
    setText(status, "The server is not answering. This page goes on when it is back.");
  }
  setTimeout(refresh, REFRESH_MS);
}

function show(now: Overview): void {
  const listed = now.rooms.some(({ id }) => id === chosen);
  if (now.ended) setText(outcome, `Room ${chosen} has ended: ${now.ended}.`);
  if (!chosen || now.ended) choose(now.rooms[0]?.id ?? "");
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
  if (now.room) showRoom(now.room, now.code);
  else if (!chosen) setText(status, "No room is running. Open a game from the lobby, or add a bot.");
  else if (!listed && !now.ended) setText(status, "The room has no worker just now.");
}

function showRoom(room: Insides, code: string | undefined): void {
  const players = room.players ?? [];
  setText(status, `Tick ${room.tick}`);
  watch.href = `/play/${room.game}?${code ? `code=${code}` : `room=${room.id}`}&watch`;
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
  fields.hidden = !room.fields;
  setText(fieldsNote, room.fields ? "The chosen viewer" : "The chosen viewer is away");
}
