import type { GameInfo, GatewayOptions, JoinOptions, Room, RoomInfo } from "./api";
import type { Game, GameTypes } from "./game";

export { RoomtideError } from "./api";
export type { GameInfo, GatewayOptions, JoinOptions, Platform, Room, RoomInfo, Stats, Status, Welcome } from "./api";
export type { Controls, Frame, Game, GameTypes, Grid, Row, Step, Trail } from "./game";

/** Joins or watches a room of `game`. It returns at once; `Room.status` tells how it goes. */
export declare function join<G extends GameTypes>(game: Game<G>, options?: NoInfer<JoinOptions<G>>): Room<G>;

/** Lists the games that the fleet hosts. */
export declare function listGames(options?: GatewayOptions & { signal?: AbortSignal }): Promise<GameInfo[]>;

/** Lists live rooms, oldest first. Pass `next` as `cursor` for the page after. */
export declare function listRooms(
  options?: GatewayOptions & { game?: string; limit?: number; cursor?: string; signal?: AbortSignal },
): Promise<{ rooms: RoomInfo[]; next: string | undefined }>;
