import type { Result } from "./types.gen";

/** Words the results of a round for a player, or for a spectator. */
export function verdict(results: readonly Result[], player: number | undefined): [title: string, detail: string] {
  const winners = results.filter(({ place }) => place === 1);
  if (!winners[0]?.score) return ["Time", "Nobody found the gate"];
  const place = results.find((line) => line.player === player)?.place;
  const title = winners.length > 1 ? "A dead heat" : place === 1 ? "You win!" : `${winners[0].name} wins`;
  return [title, place && place !== 1 ? `Your place: ${place} of ${results.length}` : `${winners[0].score} points`];
}
