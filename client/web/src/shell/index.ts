// The shell is the page around a game: canvas, controls, HUD, sound and connection status.

export { Camera } from "./camera";
export { colorOf } from "./color";
export type { Button, Controller, Point } from "./controller";
export { element, setText } from "./dom";
export type { Hud, Phrase } from "./hud";
export { type Page, play, type PlayOptions } from "./play";
export type { Standing, TeamStanding } from "./scoreboard";
export type { Tone } from "./sound";
export type { View } from "./view";
