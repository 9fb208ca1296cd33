import { maxThrust, swimDrag } from "./rules.gen";

export { length, radius as RADIUS, seaSide as SIDE } from "./rules.gen";

export const MAX_CURRENT = 160;
/** What thrust adds, in the end, to the speed of the water. */
export const STROKE = maxThrust / swimDrag;
export const TOP_SPEED = MAX_CURRENT + STROKE;
