// A cube, as in Qubic: four layers stacked in 3D, or laid flat. A move is its layer, row and column.

import { svg } from "../dom.js";
import { shortVerdict } from "../words.js";
import { added, animate, cellsOf, disc, place, pointList, rest, runs, winningLines } from "./pieces.js";
import { Targets } from "./targets.js";

const SIZE = 4;
const CELL = 64;
const SPAN = SIZE * CELL;
const RADIUS = 21;
/** How far above its tile a ball's centre is drawn, in 3D. */
const LIFT = 5;
const LANDING_MS = 300;
const TURNING_MS = 450;

// A layer is drawn square, and laid in its place by one of these: x' = a x + c y + e, and y' = d y + f.
const stacked = (layer) => ({ a: 1.5, c: -0.56, d: 0.59, e: 164, f: 10 + layer * 171 });
const flat = (layer) => ({ a: 1.02, c: 0, d: 1.02, e: 10 + (layer % 2) * 287, f: 68 + (layer >> 1) * 314 });

export function createView(root, { start, sides }, play) {
  const cells = cellsOf(start);
  const tiles = cells.map(tile);
  const slabs = start.grids.map((_, layer) => slab(tiles.filter((_, index) => cells[index].layer === layer)));
  const titles = start.grids.map(({ title }) => svg("text", { class: "title" }, title));
  const rows = Array.from({ length: SIZE * SIZE }, (_, row) => tiles.slice(row * SIZE, (row + 1) * SIZE));
  const steps = { PageUp: [-SIZE, 0], PageDown: [SIZE, 0] };
  const targets = new Targets(rows, play, { steps });
  const spots = cells.map(() => svg("g", { class: "spot" }));
  const [under, over] = [svg("g", { class: "inert" }), svg("g", { class: "inert" })];
  const board = svg("svg", { class: "layers", viewBox: "0 0 568 690" }, slabs, titles, under);
  board.append(svg("g", { class: "inert" }, spots), over);
  board.style.setProperty("--lift", `${-LIFT}px`);
  root.append(board);
  let scene, layout;

  function point(layer, x, y) {
    const { a, c, d, e, f } = layout(layer);
    return { x: a * x + c * y + e, y: d * y + f };
  }

  const centre = ({ layer, row, column }) => point(layer, (column + 0.5) * CELL, (row + 0.5) * CELL);

  function arrange(next) {
    const turning = layout !== undefined;
    layout = next;
    board.classList.toggle("flat", layout === flat);
    slabs.forEach((element, layer) => {
      const { a, c, d, e, f } = layout(layer);
      element.style.transform = `matrix(${a}, 0, ${c}, ${d}, ${e}, ${f})`;
      place(titles[layer], layout === flat ? { x: e + 2, y: f - 22 } : { x: 34, y: f + 30 });
    });
    spots.forEach((spot, index) => place(spot, centre(cells[index])));
    drawLines(turning ? TURNING_MS : 0);
  }

  function drawLines(delay) {
    const lifted = (cell) => ({ ...centre(cell), y: centre(cell).y - (layout === flat ? 0 : LIFT) });
    over.replaceChildren(...winningLines(scene, SIZE, lifted, delay));
    const threes = urgent(scene).flatMap((threat) => runs(threat.cells.map((index) => cells[index]), SIZE));
    const dotted = (run) => svg("polyline", { class: "threat-line", points: pointList(run.map(centre)) });
    under.replaceChildren(...threes.map(dotted));
    if (delay) animate(under, [{ opacity: 0 }, {}], { delay, duration: 200 });
  }

  function draw(next, before, animated) {
    scene = next;
    const [placed] = added(scene, before);
    cellsOf(scene).forEach((cell, index) => {
      const isLast = placed && name(placed) === name(cell);
      spots[index].replaceChildren(...(cell.mark ? ball(cell.mark - 1, isLast, animated) : [svg("text")]));
      tiles[index].classList.toggle("last", Boolean(isLast));
      tiles[index].classList.toggle("in-line", cell.in_line);
    });
    if (layout) drawLines(animated ? LANDING_MS : 0);
    return rest(animated ? LANDING_MS + 80 : 0);
  }

  function mark(state) {
    const wanted = state.flat ? flat : stacked;
    if (layout !== wanted) arrange(wanted);
    const marks = cellsOf(scene).map((cell) => cell.mark);
    const warnings = state.active ? urgent(scene) : [];
    board.classList.toggle("winning", scene.wins.length > 0);
    const threats = warnings.map(({ move }) => move);
    under.classList.toggle("unseen", !state.active || state.flat);
    targets.mark(scene, state, (target) => {
      const index = tiles.indexOf(target);
      const { layer, row, column } = cells[index];
      const alarm = threats.includes(target.dataset.move) && (scene.wins.length ? "wins" : "threatened");
      const content = sides[marks[index] - 1] ?? (alarm || "empty");
      return `Layer ${layer + 1}, row ${row + 1}, column ${column + 1} (${content})`;
    });
    cells.forEach((cell, index) => {
      const [verdict, threatened] = [state.verdicts?.get(name(cell)), threats.includes(name(cell))];
      tiles[index].classList.toggle("threatened", threatened);
      tiles[index].classList.toggle("in-threat", warnings.some((threat) => threat.cells.includes(index)));
      const text = spots[index].querySelector("text");
      text?.setAttribute("class", verdict?.value ?? "alarm");
      text?.replaceChildren(verdict ? shortVerdict(verdict) : threatened ? "!" : "");
    });
  }

  /** Lights the spot of one tile in every layer. */
  function light(target) {
    const index = tiles.indexOf(target);
    const sameSpot = (other) => index >= 0 && (other - index) % (SIZE * SIZE) === 0;
    tiles.forEach((each, other) => each.classList.toggle("lit", sameSpot(other)));
  }

  const focused = () => board.querySelector(":focus-visible");
  board.addEventListener("pointerover", (event) => light(event.target));
  board.addEventListener("pointerleave", () => light(focused()));
  // Listen on the root, since a listener for focus makes an SVG element a stop for Tab.
  root.addEventListener("focusin", (event) => light(event.target));
  root.addEventListener("focusout", () => light(null));

  return {
    help: "Mark a cell in any layer. Four in a line wins: along a layer, straight down, or slanting through all four.",
    keys: "Arrow keys walk through the cube, Page Up and Page Down change layer, and Enter marks. F lays it flat.",
    flattens: true,
    draw,
    mark,
    focus: () => targets.focus(),
    key: (event) => targets.key(event),
  };
}

const name = ({ layer, row, column }) => `${layer + 1}${row + 1}${column + 1}`;

/** Returns the threes to point out: the mover's own, since a win needs no block, or else the opponent's. */
const urgent = ({ wins, threats }) => (wins.length ? wins : threats);

function tile(cell) {
  const square = { x: cell.column * CELL + 2, y: cell.row * CELL + 2, width: CELL - 4, height: CELL - 4, rx: 7 };
  return svg("rect", { class: "tile", "data-move": name(cell), ...square }, svg("title", {}, name(cell)));
}

function slab(tiles) {
  const face = { x: -4, y: -4, width: SPAN + 8, height: SPAN + 8, rx: 11 };
  return svg("g", { class: "slab" }, ["edge", "face"].map((part) => svg("rect", { class: part, ...face })), tiles);
}

function ball(side, isLast, animated) {
  const piece = disc(side, RADIUS);
  // Use a ring, since a warning or a value may colour the tile.
  if (isLast) piece.append(svg("circle", { class: "last", r: RADIUS + 2 }));
  const frames = [
    { translate: "0 -46px", opacity: 0, easing: "ease-in" },
    { translate: "0 0", opacity: 1, offset: 0.6 },
    { translate: "0 -5px", offset: 0.8 },
    { translate: "0 0" },
  ];
  if (isLast && animated) animate(piece, frames, { duration: LANDING_MS });
  return [svg("ellipse", { class: "shadow", cx: 3, cy: 9, rx: 19, ry: 7 }), piece];
}
