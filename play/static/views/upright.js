// What the upright boards share: plates with holes, columns to drop into, and gravity.
// A cell is 100 units wide, and the top left one has its corner at the origin.

import { svg } from "../dom.js";
import { animate, at, badge, cellsOf, disc, place } from "./pieces.js";

export const CELL = 100;
export const GRAVITY = "cubic-bezier(.35, 0, .75, .4)";
const RADIUS = 41;
const HOLE = 39;

export const centre = ({ row, column }) => ({ x: (column + 0.5) * CELL, y: (row + 0.5) * CELL });

/** Where a disc waits above a column. */
const above = (column) => centre({ row: -1.12, column });

export const discAt = (cell) => place(disc(cell.mark - 1, RADIUS), centre(cell));

/** A rounded rectangle with a hole at each of `cells`. */
export function plate({ x, y, width, height, corner }, cells) {
  const turn = (dx, dy) => `a${corner} ${corner} 0 0 1 ${dx * corner} ${dy * corner}`;
  const [across, down] = [width - 2 * corner, height - 2 * corner];
  const edge =
    `M${x + corner} ${y}h${across}${turn(1, 1)}v${down}${turn(-1, 1)}` +
    `h${-across}${turn(-1, -1)}v${-down}${turn(1, -1)}z`;
  const half = (way) => `a${HOLE} ${HOLE} 0 1 0 ${way * 2 * HOLE} 0`;
  const holes = cells.map(centre).map((hole) => `M${hole.x - HOLE} ${hole.y}${half(1)}${half(-1)}z`).join("");
  return svg("g", {}, svg("path", { class: "plate", d: edge + holes }), svg("path", { class: "rims", d: holes }));
}

export function columnTarget(move, column, rows, footing) {
  const area = { x: column * CELL + 3, y: -112, width: CELL - 6, height: rows * CELL + 112 + footing, rx: 18 };
  const ghosts = [0, 1].map((side) => place(disc(side, RADIUS), above(column)));
  const label = svg("text", { class: "label", x: (column + 0.5) * CELL, y: rows * CELL + footing / 2 }, move);
  const target = svg("g", { class: "column", "data-move": move }, svg("rect", { class: "area", ...area }));
  target.append(svg("g", { class: "ghost" }, ghosts), label);
  return target;
}

export function describeColumn(scene, column, sides) {
  const marks = scene.grids[0].rows.map((row) => sides[row[column].mark - 1]).filter(Boolean);
  return `Drop in column ${column + 1} (${marks.length ? `from the bottom: ${marks.reverse().join(" ")}` : "empty"})`;
}

/** Each drop's value, in the cell where the disc would land. */
export const dropBadges = (scene, verdicts) =>
  cellsOf(scene).filter(({ move }) => verdicts?.has(move)).map((cell) => badge(verdicts.get(cell.move), centre(cell)));

/** Fills `group` with a scene's discs, of which `dropped` falls in. Returns the time that this takes. */
export function drawDiscs(group, scene, dropped) {
  const cells = cellsOf(scene).filter((cell) => cell.mark);
  group.replaceChildren(...cells.map(discAt));
  if (!dropped) return 0;
  const index = cells.findIndex(({ row, column }) => row === dropped.row && column === dropped.column);
  return fall(group.children[index], above(dropped.column), centre(dropped));
}

export const lastMarker = (cell) => place(svg("circle", { class: "last", r: HOLE }), centre(cell));

/** Lets a disc fall to where it is drawn, with a small bounce. Returns the time at which it rests. */
export function fall(element, from, to, delay = 0) {
  const duration = 150 + 17 * Math.sqrt(to.y - from.y);
  const frames = [
    { transform: at(from), easing: GRAVITY },
    { transform: at(to), offset: 0.7, easing: "ease-out" },
    { transform: at({ x: to.x, y: to.y - 13 }), offset: 0.85, easing: "ease-in" },
    { transform: at(to) },
  ];
  animate(element, frames, { delay, duration });
  return delay + duration;
}

/** Shows an element only once the discs rest. */
export function after(delay, element) {
  if (delay) animate(element, [{ opacity: 0 }, {}], { delay, duration: 120 });
  return element;
}
