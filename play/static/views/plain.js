// Any game: its text or its grid of cells, and a button for each move that no cell plays.

import { html, write } from "../dom.js";
import { shortVerdict } from "../words.js";
import { rest } from "./pieces.js";
import { Targets } from "./targets.js";

/** Long enough to see one's own move before the reply. */
const PAUSE_MS = 450;

export function createView(root, setup, play) {
  const [diagram, grid] = [html("pre", { class: "diagram" }), html("div", { class: "grid" })];
  const list = html("div", { class: "choices" });
  const board = html("div", { class: "plain" }, diagram, html("div", { class: "table" }, grid), list);
  root.append(board);
  const owners = new Map(setup.pieces);
  let scene, targets;

  function draw(next, before, animated) {
    const hadFocus = board.contains(document.activeElement);
    scene = next;
    diagram.hidden = scene.cells.length > 0;
    grid.parentNode.hidden = !diagram.hidden;
    board.classList.toggle("gridded", diagram.hidden);
    drawText(diagram, scene.diagram);
    drawGrid(grid, scene.cells, before?.cells, owners);
    const onGrid = new Set(scene.cells.flat().map(({ move }) => move));
    list.replaceChildren(...scene.moves.filter((move) => !onGrid.has(move)).map((move) => button(move, move)));

    const buttons = [...board.querySelectorAll("button")];
    const firsts = buttons.filter((each) => each === buttons.find(({ dataset }) => dataset.move === each.dataset.move));
    targets = new Targets([firsts], play, { scattered: true, duplicates: buttons });
    if (hadFocus) firsts[0]?.focus({ preventScroll: true });
    return rest(animated ? PAUSE_MS : 0);
  }

  function mark(state) {
    targets.mark(scene, state, (target) => target.dataset.move);
    for (const target of targets.all) {
      const verdict = state.verdicts?.get(target.dataset.move);
      write(target.lastChild, verdict ? shortVerdict(verdict) : "");
    }
  }

  return {
    help: setup.start.cells.length ? "The lit cells, and any buttons, are the legal moves." : "Each button is a legal move.",
    keys: "Arrow keys pick a move, and Enter plays it.",
    draw,
    mark,
    focus: () => targets.focus(),
    key: (event) => targets.key(event),
  };
}

const button = (move, text) => html("button", { "data-move": move }, html("span", {}, text), html("b"));

/** The text fills the width, within reason. */
function drawText(diagram, text) {
  write(diagram, text);
  const lines = text.split("\n");
  diagram.style.setProperty("--columns", Math.max(...lines.map((line) => line.length), 1));
  diagram.style.setProperty("--rows", lines.length);
  diagram.classList.toggle("one-line", lines.length === 1);
}

/** Cells are square, and as large as fit. A row or column of gaps is narrow, and one of labels less so. */
function drawGrid(grid, rows, before, owners) {
  const share = (cells) => (cells.every(isGap) ? 0.2 : cells.every((cell) => isGap(cell) || cell.is_label) ? 0.5 : 1);
  const columns = rows[0]?.map((_, column) => rows.map((row) => row[column])) ?? [];
  for (const [axis, lines] of Object.entries({ rows, columns })) {
    const shares = lines.map(share);
    grid.style.setProperty(`grid-template-${axis}`, shares.map((each) => `calc(${each} * var(--cell))`).join(" "));
    grid.style.setProperty(`--${axis}`, shares.reduce((sum, each) => sum + each, 0));
  }
  grid.parentNode.style.setProperty("--shape", rows.length / (columns.length || 1));
  grid.replaceChildren(...rows.flatMap((row, y) => row.map((cell, x) => square(cell, before?.[y]?.[x], owners))));
}

const isGap = ({ text, move }) => !text && move === null;

function square(cell, was, owners) {
  const { text, move } = cell;
  // A dot stands for an empty cell in text, and a tile needs none.
  const shown = text === "." ? "" : text;
  const element = move === null ? html("div", {}, html("span", {}, shown)) : button(move, shown);
  element.classList.add(cell.is_label ? "caption" : isGap(cell) ? "gap" : "square");
  if (owners.has(text) && !cell.is_label) element.classList.add("piece", `side-${owners.get(text)}`);
  element.classList.toggle("changed", Boolean(was) && was.text !== text);
  element.style.setProperty("--letters", Math.max([...text].length, 1));
  if (move !== null) element.title = move;
  return element;
}
