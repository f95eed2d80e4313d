// What the boards share: discs, value badges, winning lines and motion.

import { svg } from "../dom.js";
import { shortVerdict } from "../words.js";

export const at = ({ x, y }) => `translate(${x}px, ${y}px)`;

export function place(element, point) {
  element.style.transform = at(point);
  return element;
}

/** Each side has a shape as well as a colour. */
export function disc(side, radius) {
  const arm = radius * 0.3;
  const stroke = { class: "emblem", "stroke-width": radius * 0.17 };
  const emblem = side
    ? svg("circle", { ...stroke, r: radius * 0.38 })
    : svg("path", { ...stroke, d: `M${-arm} ${-arm}L${arm} ${arm}M${-arm} ${arm}L${arm} ${-arm}` });
  return svg("g", { class: `disc side-${side}` }, svg("circle", { r: radius, fill: `url(#paint-${side})` }), emblem);
}

/** A disc for use in text. */
export const token = (side) =>
  svg("svg", { class: "token", viewBox: "-10 -10 20 20", "aria-hidden": true }, disc(side, 10));

export function badge(verdict, point) {
  const pill = svg("rect", { x: -32, y: -16, width: 64, height: 32, rx: 16 });
  return place(svg("g", { class: `badge ${verdict.value}` }, pill, svg("text", {}, shortVerdict(verdict))), point);
}

/** Every cell of a scene, with its `layer`, `row` and `column`. */
export const cellsOf = (scene) =>
  scene.grids.flatMap(({ rows }, layer) =>
    rows.flatMap((cells, row) => cells.map((cell, column) => ({ ...cell, layer, row, column }))),
  );

/** The cells that hold a mark now and held none before. */
export function added(scene, before) {
  const old = before && cellsOf(before);
  return before ? cellsOf(scene).filter((cell, index) => cell.mark && !old[index].mark) : [];
}

/** Sorts the cells that the rules say are in a line into straight runs of `length`. */
export function runs(cells, length) {
  const axes = ["layer", "row", "column"];
  const along = (from, next, steps) =>
    cells.find(
      (cell) =>
        cell.mark === from.mark && axes.every((axis) => cell[axis] === from[axis] + steps * (next[axis] - from[axis])),
    );
  const touches = (a, b) => axes.every((axis) => Math.abs(a[axis] - b[axis]) <= 1);
  return cells
    .flatMap((from, index) => cells.slice(index + 1).filter((next) => touches(from, next)).map((next) => [from, next]))
    .map(([from, next]) => Array.from({ length }, (_, steps) => along(from, next, steps)))
    .filter((run) => run.every(Boolean));
}

export const pointList = (points) => points.map(({ x, y }) => `${x},${y}`).join(" ");

/** The winning lines. They draw themselves after `delay`, if there is one. */
export function winningLines(scene, length, centre, delay) {
  return runs(cellsOf(scene).filter((cell) => cell.in_line), length).map((run) => {
    const stroke = (name) => svg("polyline", { class: name, points: pointList(run.map(centre)), pathLength: 1 });
    const line = svg("g", { class: "winning-line" }, stroke("edge"), stroke("core"));
    const frames = [{ strokeDashoffset: 1, opacity: 0 }, { opacity: 1, offset: 0.05 }, { strokeDashoffset: 0 }];
    if (delay) animate(line, frames, { delay, duration: 380, easing: "ease-out" });
    return line;
  });
}

/** Boards are drawn as they will end up, and animated from how they were: so a new move can always cut in. */
export function animate(element, frames, timing) {
  if (!still()) element.animate(frames, { fill: "backwards", ...timing });
}

/** Resolves when an animation of that length is done. */
export const rest = (ms) => new Promise((resolve) => setTimeout(resolve, still() ? 0 : ms));

const still = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
