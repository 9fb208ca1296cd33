import { type GameTypes, opacity, type Row } from "roomtide";
import type { Simulation } from "./simulate.testkit";

/** How one object was drawn, in each frame that had it. */
export interface Track {
  times: number[];
  ids: number[];
  xs: number[];
  opacities: number[];
}

/** Whether an id is that of a spawn which the room has not confirmed. */
export const isProvisional = (id: number) => id >= 2 ** 32;

/** Runs for `ms`, and returns a track for each object that `rows` gave in any frame, in the order that they appeared. */
export async function film<G extends GameTypes>(
  sim: Simulation<G>,
  ms: number,
  rows: () => readonly (Row & { x: number })[],
): Promise<Track[]> {
  const tracks = new Map<Row, Track>();
  await sim.run(ms, (now) => {
    for (const row of rows()) {
      const track = tracks.get(row) ?? { times: [], ids: [], xs: [], opacities: [] };
      tracks.set(row, track);
      track.times.push(now);
      track.ids.push(row.id);
      track.xs.push(row.x);
      track.opacities.push(opacity(row));
    }
  });
  return [...tracks.values()];
}
