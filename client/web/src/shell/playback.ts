/** The clock by which the room is drawn. A replay's controls replace it, to pause the room or change its speed. */
export const playback = {
  recorded: false,
  time: (now: number): number => now,
};
