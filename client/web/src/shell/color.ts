const PALETTE = [
  "#54e6c4",
  "#ff8a7a",
  "#ffc857",
  "#7db4ff",
  "#d99bff",
  "#a5e65a",
  "#ff8fc7",
  "#5fdcf7",
  "#ffa552",
  "#b9b4ff",
  "#f1ee8e",
];

/** A `#rrggbb` colour for a row's or a player's id. It is the same on every page, and reads well on a dark ground. */
export function colorOf(id: number): string {
  return PALETTE[Math.abs(id) % PALETTE.length];
}
