/**
 * A grid of integers, enums or flags. It is never interpolated. A viewer is sent a region of it, in
 * chunks of 32 by 32 cells, and keeps each chunk as it last saw it.
 */
export interface Tiles<Cell = number> {
  readonly width: number;
  readonly height: number;
  /** Returns the cell that holds a point, or undefined if that is outside the grid or has never been sent. */
  at(x: number, y: number): Cell | undefined;
  /**
   * Returns a number that changes whenever the chunk around a cell may have, and is 0 until it has been sent.
   * Draw a chunk once, and again when this changes.
   */
  revision(x: number, y: number): number;
}
