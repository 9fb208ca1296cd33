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
const wake = action("Wake", "POST", "wake", "The room is awake.");
const messages = choice("Message");
const messageBody = Object.assign(element("input"), { ariaLabel: "The message, as JSON", placeholder: "{}" });
const backend = element(
  "div",
  "actions backend",
  element("span", "note", "From the backend"),
  messages,
  messageBody,
  action("Send", "POST", "wake", "The room has the message.", () => ({
    name: messages.value,
    body: messageBody.value,
  })),
);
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
document.querySelector("header")!.append(
  element("h1", "", "Inspector"),
  rooms,
  games,
  watch,
  wake,
  element(
    "div",
    "actions",
    action("Add a bot", "POST", "bots", "A bot is joining.", () => ({ count: 1 })),
    action("Add 5", "POST", "bots", "Five bots are joining.", () => ({ count: 5 })),
    removeBots,
    action("Drain the worker", "POST", "drain", "The worker drained: its rooms moved to a new one, and lost nothing."),
    action("Kill the worker", "POST", "kill", "The worker was killed. A new one recovers its rooms."),
  ),
);
document.body.append(element("main", "", element("div", "lines", status, outcome), backend, warnings, panels));
void refresh();

function choice(label: string): HTMLSelectElement {
  return Object.assign(element("select"), { ariaLabel: label });
}

function panel(title: string, aside: Element, ...content: Element[]): HTMLElement {
  return element("section", "", element("div", "heading", element("h2", "", title), aside), ...content);
}

function action(
  label: string,
  method: string,
  path: string,
  done: string,
  more?: () => { count?: number; name?: string; body?: string },
): HTMLButtonElement {
  const made = button(label, path === "kill" ? "rt-button danger" : "rt-button", async () => {
    setText(outcome, "…");
    try {
      const order = { game: games.value, room: chosen, ...more?.() };
      const body = JSON.stringify(order);
      const answer: { error?: { message: string }; added?: number } = await (
        await fetch(`/inspect/${path}`, { method, body })
      ).json();
      setText(
        outcome,
        answer.error?.message ?? (answer.added === order.count ? done : `The room has seats for only ${answer.added}.`),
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
  const listed = now.rooms.find(({ id }) => id === chosen);
  if (now.ended) setText(outcome, `Room ${chosen} has ended: ${now.ended}.`);
  if (!chosen || now.ended) choose(now.rooms[0]?.id ?? "");
  offer(
    rooms,
    now.rooms.map(({ id, game, key, players, sleep }) => [
      id,
      `${game} · ${key ?? id} · ${sleep ? "asleep" : `${players} seated`}`,
    ]),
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
  wake.hidden = !listed?.sleep;
  backend.hidden = !now.room?.messages;
  if (now.room) showRoom(now.room, now.code);
  else if (listed?.sleep) {
    const { since, alarm_at: alarm } = listed.sleep;
    const at = (time: string) => new Date(time).toLocaleString();
    setText(status, `Asleep since ${at(since)}${alarm ? `, with an alarm at ${at(alarm)}` : ""}.`);
  } else if (!chosen) setText(status, "No room is running. Open a game from the lobby, or add a bot.");
  else if (!listed && !now.ended) setText(status, "The room has no worker just now.");
}

function showRoom(room: Insides, code: string | undefined): void {
  const players = room.players ?? [];
  const lasts = room.alarm > 0 || !!room.listing;
  const { commands, refused, turnedAway } = room.audience;
  const facts = [
    `Tick ${room.tick}`,
    lasts && `age ${room.age.toFixed(0)} s`,
    room.alarm > 0 && `alarm in ${room.alarm.toFixed(0)} s`,
    room.listing && `listing ${room.listing}`,
    commands + turnedAway > 0 &&
      `Spectators: ${commands} commands, ${refused} of them refused; ${turnedAway} turned away`,
  ];
  setText(status, facts.filter(Boolean).join(" · "));
  offer(
    messages,
    (room.messages ?? []).map((name) => [name, name]),
  );
  watch.href = `/play/${room.game}?${code ? `code=${code}` : `room=${room.id}`}&watch`;
  offer(viewers, [
    ["0", "Spectators"],
    ...players.map(({ id, name, connected, followed }): [string, string] => [
      `${id}`,
      `${id} · ${name}${connected ? "" : " (away)"}${followed ? " (followed)" : ""}`,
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
