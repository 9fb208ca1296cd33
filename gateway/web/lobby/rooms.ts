import { element, setText } from "../../../client/web/src/shell/dom";
import type { GameCard } from "./games";

interface RoomInfo {
  id: string;
  game: string;
  players: number;
  spectators: number;
  seats: number;
  options: Record<string, unknown> | null;
}

const REFRESH_MS = 2500;
const TIMEOUT_MS = 8000;
const ROWS_AT_A_TIME = 12;
/** Rooms fetched at each refresh. Past this the totals say "over". */
const MOST_ROOMS = 240;

const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const sum = (rooms: RoomInfo[]) => rooms.reduce((total, room) => total + room.players, 0);

/** A line of the list. It is updated in place, so a refresh never moves the focus. */
class RoomRow {
  readonly root: HTMLElement;
  private readonly detail = element("span", "detail");
  private readonly seats = element("span", "seats");
  private readonly meter = element("i");
  private readonly play = element("a", "rt-button play");
  private readonly watch = element("a", "rt-button watch", "Watch");

  constructor(
    id: string,
    private readonly card: GameCard,
  ) {
    this.play.href = `/play/${card.name}?room=${encodeURIComponent(id)}`;
    this.watch.href = `${this.play.href}&watch`;
    this.watch.ariaLabel = `Watch ${card.title}, room ${id}`;
    this.root = element(
      "li",
      "",
      Object.assign(element("img"), { src: card.cover, alt: "" }),
      element("div", "about", element("b", "", card.title), this.detail),
      element("div", "fill", this.seats, element("span", "meter", this.meter)),
      element("div", "actions", this.play, this.watch),
    );
    this.root.dataset.room = id;
    this.root.addEventListener("click", (event) => {
      if ((event.target as Element).ariaDisabled === "true") event.preventDefault();
    });
  }

  /** Shows the room, or that it has ended. */
  show(room: RoomInfo | undefined): void {
    const full = !!room && room.players >= room.seats;
    const verb = !room ? "Ended" : full ? "Full" : "Play";
    setText(this.play, verb);
    this.play.ariaLabel = `${verb}: ${this.card.title}, room ${this.root.dataset.room}`;
    this.play.ariaDisabled = String(!room || full);
    this.watch.ariaDisabled = String(!room);
    if (!room) return;
    const watching = room.spectators > 0 ? [`${room.spectators} watching`] : [];
    setText(this.detail, [...watching, ...this.card.describe(room.options ?? {}), room.id].join(" · "));
    setText(this.seats, `${room.players} of ${count(room.seats, "seat")}`);
    this.meter.style.width = `${(100 * room.players) / room.seats}%`;
  }
}

/** Keeps the list of live rooms and the cards' counts fresh while the page is visible. */
export function watchRooms(cards: ReadonlyMap<string, GameCard>): void {
  const [list, note, totals, more] = ["rooms", "rooms-note", "totals", "more"].map((id) =>
    document.getElementById(id)!,
  );
  const rows = new Map<string, RoomRow>();
  let rooms: RoomInfo[] = [];
  let shown = ROWS_AT_A_TIME;
  let timer = 0;
  let fetching = false;

  function showRows(): void {
    const wanted = new Map(rooms.slice(0, shown).map((room) => [room.id, room]));
    // Rows must not shift under someone who is about to choose one.
    const inUse = list.matches(":focus-within") || (matchMedia("(hover: hover)").matches && list.matches(":hover"));
    for (const [id, row] of rows) {
      if (wanted.has(id)) continue;
      if (inUse) {
        row.show(rooms.find((room) => room.id === id));
      } else {
        row.root.remove();
        rows.delete(id);
      }
    }
    for (const room of wanted.values()) {
      let row = rows.get(room.id);
      if (!row) {
        rows.set(room.id, (row = new RoomRow(room.id, cards.get(room.game)!)));
        list.append(row.root);
      }
      row.show(room);
    }
    more.hidden = rooms.length <= shown;
  }

  function showNote(text: string, trouble: boolean): void {
    setText(note, text);
    note.classList.toggle("trouble", trouble);
    list.classList.toggle("stale", trouble);
  }

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    if (document.hidden || fetching) return;
    fetching = true;
    let answered = false;
    try {
      const response = await fetch(`/v1/rooms?limit=${MOST_ROOMS}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      answered = true;
      if (!response.ok) throw new Error(`status ${response.status}`);
      const page = (await response.json()) as { rooms: RoomInfo[] | null; next?: string };
      rooms = (page.rooms ?? []).filter((room) => cards.has(room.game));
      showRows();
      for (const card of cards.values()) card.showPlayers(sum(rooms.filter((room) => room.game === card.name)));
      const total = `${count(sum(rooms), "player")} in ${count(rooms.length, "room")}`;
      setText(totals, rooms.length === 0 ? "" : page.next ? `Over ${total}` : total);
      showNote(rows.size === 0 ? "Nobody is playing yet. Press Play to open the first room." : "", false);
    } catch {
      const cause = answered ? "The server cannot list its rooms just now." : "The server cannot be reached.";
      showNote(`${cause}${rows.size > 0 ? " This list may be out of date." : ""} Trying again…`, true);
    }
    fetching = false;
    timer = window.setTimeout(refresh, REFRESH_MS);
  }

  more.addEventListener("click", () => {
    const firstNew = rows.size;
    shown += ROWS_AT_A_TIME;
    showRows();
    list.children[firstNew]?.querySelector("a")?.focus();
  });
  document.addEventListener("visibilitychange", refresh);
  window.addEventListener("online", refresh);
  void refresh();
}
