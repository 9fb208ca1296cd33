import type { GameInfo } from "../api";

/** What the gateway that served the page says about it. */
export interface Settings {
  title: string;
  options: GameInfo["options"];
  joinByKey: boolean;
  /** Undefined for a page that was served by something else, which never reloads itself. */
  build: string | undefined;
  dev: boolean;
}

export function readSettings(game: string): Settings {
  const served: { game?: Partial<GameInfo> & { join_by_key?: boolean }; build?: string; dev?: boolean } = JSON.parse(
    document.getElementById("roomtide-page")?.textContent ?? "{}",
  );
  return {
    title: served.game?.title ?? game,
    options: served.game?.options ?? [],
    joinByKey: !!served.game?.join_by_key,
    build: served.build,
    dev: !!served.dev,
  };
}
