export const TURN = 2 * Math.PI;
/** A glow's sprite is this many times as wide as the pellet at its heart. */
export const GLOW = 3.6;

/** The colours and sprites of a serpent, and of the food that it leaves. */
export interface Skin {
  readonly color: string;
  /** Discs that are shaded like a slice of a tube along x. */
  readonly scales: readonly [plain: HTMLCanvasElement, banded: HTMLCanvasElement];
  /** The pattern repeats after `period` vertices, of which `band` are banded. */
  readonly period: number;
  readonly band: number;
  readonly pellet: HTMLCanvasElement;
}

/** Paints a square in which the unit circle just fits. */
function sprite(size: number, paint: (g: CanvasRenderingContext2D) => void): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const g = canvas.getContext("2d")!;
  g.setTransform(size / 2, 0, 0, size / 2, size / 2, size / 2);
  paint(g);
  return canvas;
}

function fillDisc(g: CanvasRenderingContext2D, gradient: CanvasGradient, ...stops: [number, string][]): void {
  for (const stop of stops) gradient.addColorStop(...stop);
  g.fillStyle = gradient;
  g.beginPath();
  g.arc(0, 0, 1, 0, TURN);
  g.fill();
}

function scale(hue: number, light: number, chroma: number): HTMLCanvasElement {
  const tone = (by: number) =>
    `oklch(${Math.min(light + by, 98)}% ${chroma * (1 - Math.abs(by) / 70)} ${hue + by / 3})`;
  return sprite(96, (g) => {
    const side: [number, string][] = [
      [0, tone(-36)],
      [0.1, tone(-20)],
      [0.28, tone(-3)],
      [0.42, tone(8)],
    ];
    const other = side.map(([at, color]): [number, string] => [1 - at, color]);
    fillDisc(g, g.createLinearGradient(0, -1, 0, 1), ...side, [0.5, tone(14)], ...other);
    fillDisc(g, g.createRadialGradient(0, 0, 0, 0, 0, 1), [0.8, "#0000"], [1, "#00102018"]);
  });
}

function pellet(hue: number): HTMLCanvasElement {
  const tone = (light: number, alpha: number) =>
    `oklch(${light}% ${Math.min(0.19, (100 - light) / 110)} ${hue} / ${alpha})`;
  return sprite(96, (g) =>
    fillDisc(
      g,
      g.createRadialGradient(0, 0, 0, 0, 0, 1),
      [0, tone(98, 1)],
      [0.45 / GLOW, tone(87, 1)],
      [0.92 / GLOW, tone(72, 1)],
      [1.1 / GLOW, tone(66, 0.36)],
      [0.55, tone(66, 0.11)],
      [1, tone(66, 0)],
    ),
  );
}

/** Pale, contrasting and dark bands: a shift of hue, a lightness and a chroma. */
const BANDS = [
  [30, 91, 0.06],
  [65, 82, 0.15],
  [-25, 54, 0.14],
];

const skins: Skin[] = [];

export function skinOf(number: number): Skin {
  if (skins[number]) return skins[number];
  // The golden angle keeps neighbouring numbers far apart in hue.
  const hue = (10 + number * 137.5) % 360;
  const [shift, light, chroma] = BANDS[number % BANDS.length];
  const period = [10, 16, 22, 13][number % 4];
  return (skins[number] = {
    color: `oklch(76% 0.16 ${hue})`,
    scales: [scale(hue, 72, 0.17), scale(hue + shift, light, chroma)],
    period,
    band: Math.round(period / 3.2),
    pellet: pellet(hue),
  });
}
