import type { RoomInfo, RoomOptions } from "../api";

/** The kind of room that is wanted. */
export interface RoomRequest {
  options?: RoomOptions | undefined;
  /** A label. Only players with the same one meet. */
  region?: string | undefined;
  /** For `createRoom`: a key that only a private room's players know, such as its id and code. All who name it meet in one new private room. */
  rematch?: string | undefined;
}

/** A seat that is held for ten seconds. */
export interface Reservation {
  readonly room: string;
  readonly game: string;
  /** A private room's. */
  readonly code?: string;
  /** The path and query of a link to the room on a gateway's own pages. */
  readonly invite: string;
}

/** What a code opens: a private room, or else a party. */
export interface CodeInfo {
  readonly code: string;
  readonly room?: RoomInfo;
}

/** What `Lobby.findMatch` takes. */
export interface MatchOptions extends RoomRequest {
  /** Waits for a new match, instead of also taking free seats in running ones. */
  fresh?: boolean | undefined;
  /** Sees the ticket at once, and every few seconds while it waits. */
  onWait?: ((ticket: Ticket) => void) | undefined;
  /** Cancels the ticket. */
  signal?: AbortSignal | undefined;
}

/** A player's or a party's place in a queue. */
export interface Ticket {
  readonly id: string;
  readonly state: "waiting" | "matched" | "cancelled" | "expired";
  readonly game: string;
  readonly players: number;
  readonly waitedMs: number;
  /** The tickets in the same queue, while this one waits. */
  readonly queued?: number;
  /** The fewest other players with which its match can start, while it waits. */
  readonly needs?: number;
  /** Once matched: the room to join within ten seconds, and the team if the game has teams. */
  readonly room?: string;
  readonly team?: number;
}

/** The room that a party's leader is in. */
export interface PartyRoom {
  readonly id: string;
  readonly game: string;
  /** A private room's. */
  readonly code?: string;
  readonly watching?: boolean;
  /** The session should go there now: it is not playing, and a seat is held for it or the leader has begun to watch. */
  readonly follow?: boolean;
}

/** A group that goes where its leader goes. */
export interface Party {
  readonly code: string;
  readonly version: number;
  /** The first leads. They are in the order that they joined, except that leaders who are `away` come last. */
  readonly members: readonly {
    readonly name: string;
    readonly you?: boolean;
    readonly away?: boolean;
    readonly playing?: boolean;
  }[];
  readonly room?: PartyRoom;
  /** The party's latest. */
  readonly ticket?: Ticket;
}
