import type { Room, RoomtideError } from "../api";
import { type Address, writeAddress } from "./address";
import { notePrivateRoom, playAgain, privateRoomOf } from "./rematch";
import type { Settings } from "./settings";
import { StatusView } from "./status";
import { Updater } from "./update";
import { type Action, describe, refusalWords, resultLines } from "./words";

const UPDATE_WORDS = {
  current: "",
  waiting: "The game has been updated. This page will reload into your place…",
  stuck: "This page is from another version of the game. Reload it if anything looks wrong.",
};

/** How long, in ms, the way to the lobby waits for the seat to be given up. */
const LEAVE_PATIENCE = 1000;

type NavigateEvent = Event & { navigationType: string; destination: { url: string } };
type Followed = Pick<Room, "status" | "info" | "onStatus" | "onWelcome" | "leave">;

/** Follows a room from the join to the end: tells the viewer how it stands, and keeps the address and the build right. */
export class Visit {
  readonly view = new StatusView((action) => this.#act(action));
  readonly #updater: Updater | undefined;
  #leaving = false;
  #fault = "";
  #firstRoom: string | undefined;

  constructor(
    private readonly room: Followed,
    game: string,
    private readonly address: Address,
    private readonly settings: Settings,
    private readonly showResult: (result: unknown) => readonly string[] = resultLines,
  ) {
    this.#updater = settings.build ? new Updater(game, settings.build, () => this.show()) : undefined;
    room.onStatus(() => this.show());
    room.onWelcome((welcome) => {
      address.watch = !welcome.player;
      notePrivateRoom(welcome);
      this.#firstRoom ??= welcome.room;
      const query = writeAddress({ ...this.#here, watch: address.watch }, []);
      if (welcome.game !== game) return location.replace(`/play/${welcome.game}${query}`);
      history.replaceState(null, "", location.pathname + query);
      this.#updater?.want(welcome.build);
    });
    // An error outside a frame, such as a refused WebGL context, would otherwise leave a blank page.
    addEventListener("error", ({ error, filename }) => {
      if (error && filename.startsWith(location.origin)) this.#note(error);
    });
    // A reload keeps the seat. Back, or any other way to another page, gives it up. A tab that closes cannot tell.
    // One who leaves a private room for another site may be sending its link, and keeps the seat.
    const going = (next: string | null | undefined) => {
      if (next ? new URL(next).pathname.startsWith("/play/") : room.status.state !== "live" || room.info?.code) return;
      this.#leaving = true;
      void room.leave();
    };
    addEventListener("pageswap", ({ activation }) => going(activation?.entry.url));
    // Firefox has only this event, and WebKit only that one.
    (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", (event) => {
      const { navigationType, destination } = event as NavigateEvent;
      if (navigationType === "traverse") going(destination.url);
    });
    // The back button can revive a page that has left.
    addEventListener("pageshow", () => {
      this.#leaving = false;
      this.show();
    });
  }

  get link(): string {
    return this.#url(this.#here);
  }

  /** A key outlasts its room, so it stands for that until the game sends the player on. */
  get #here(): Address {
    const { room, code } = this.room.info ?? {};
    return this.address.key && room === this.#firstRoom ? { key: this.address.key } : { room, code };
  }

  /** Gives up the seat, and goes to another page. */
  leave(to = "/"): void {
    this.#leaving = true;
    const patience = new Promise((resolve) => setTimeout(resolve, LEAVE_PATIENCE));
    void Promise.race([this.room.leave(), patience]).then(() => location.assign(to));
  }

  /** Reports an error that the game's page threw. The same error in every frame is reported once. */
  fail(error: unknown): void {
    if (String(error) === this.#fault) return;
    this.#note(error);
    reportError(error);
  }

  show(): void {
    const { status } = this.room;
    const closed = status.state === "closed";
    document.documentElement.dataset.status = status.state;
    document.documentElement.classList.toggle("rt-joined", !!this.room.info);
    if (closed) this.#updater?.want(undefined);
    // A dialog that opens later would cover the one that asks a newcomer's name.
    if (this.#leaving || document.querySelector(".rt-newcomer")) return;
    const words = describe(status, {
      watching: !!this.address.watch,
      named: !!(this.address.room ?? this.address.code ?? this.address.key),
      wasInPrivate: !!this.#privateRoom,
    });
    if (words && (closed || !this.room.info)) {
      this.view.showLine("");
      this.view.showDialog(words, closed, closed && status.result != null ? this.showResult(status.result) : []);
      return;
    }
    this.view.hideDialog();
    const fault =
      this.#fault && (this.settings.dev ? this.#fault : "This page hit an error. Reload it if the game looks wrong.");
    this.view.showLine(
      words ? `${words.title} ${words.text}`.trim() : UPDATE_WORDS[this.#updater?.state ?? "current"] || fault,
    );
  }

  #note(error: unknown): void {
    this.#fault = String(error);
    this.show();
  }

  #act(action: Action): void {
    const { options, room, code, region } = this.room.info ?? this.address;
    const { key } = this.#here;
    const go = (address: Address) => location.replace(this.#url(address));
    switch (action) {
      case "lobby":
        return this.leave();
      case "again":
        return this.#privateRoom ? this.#playAgainInPrivate() : go({ options, region, key });
      case "another":
        return go({ options, region });
      case "play":
        return go({});
      case "watch":
        return go({ room, code, key, watch: true });
      case "watchAnother":
        return go({ watch: true });
      case "rejoin":
        return go({ options, region, code, key, watch: this.address.watch });
      case "retry":
      case "takeOver":
        return location.reload();
    }
  }

  get #privateRoom(): ReturnType<typeof privateRoomOf> {
    return this.room.info?.code ? this.room.info : privateRoomOf(this.room.info ? undefined : this.address.code);
  }

  #playAgainInPrivate(): void {
    const { status } = this.room;
    const over = status.state === "closed" && ["room_ended", "room_failed", "unknown_code"].includes(status.error.code);
    playAgain(this.#privateRoom!, over).then(
      (address) => location.replace(address),
      (error: RoomtideError) => this.view.showReason(refusalWords(error)),
    );
  }

  #url(address: Address): string {
    return location.origin + location.pathname + writeAddress(address, this.settings.options);
  }
}
