// What comes before a join: lists, private rooms, tickets and parties. A page that only plays does not load it.

export { listGames, listRegions, listRooms, type RoomFilter } from "./lists";
export { Lobby, type LobbyOptions } from "./lobby";
export type { CodeInfo, MatchOptions, Party, PartyRoom, Reservation, RoomRequest, Ticket } from "./types";
