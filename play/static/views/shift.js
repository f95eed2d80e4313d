// An upright board whose rows slide, as in Shift Three. Each row is a tray with a spare hole at either end.
// Drops are d1, d2, … from the left; shifts are l1, r1, … from the bottom.

import { svg } from "../dom.js";
import { added, animate, at, badge, cellsOf, place, rest, winningLines } from "./pieces.js";
import { Targets } from "./targets.js";
import * as upright from "./upright.js";

const { CELL, centre } = upright;
const SIZE = 3;
const SPAN = SIZE * CELL;
const FOOTING = 56;
const SLIDE = { duration: 320, easing: "cubic-bezier(.45, 0, .25, 1)" };
const TUMBLE_MS = 520;
const OFFSETS = ["left of centre", "centred", "right of centre"];
const EACH = [0, 1, 2];

export function createView(root, { sides }, play) {
  const columns = EACH.map((column) => upright.columnTarget(`d${column + 1}`, column, SIZE, FOOTING));
  const arrows = EACH.flatMap((row) => [arrow(row, -1), arrow(row, 1)]);
  const ways = EACH.map((row) => [arrows[2 * row].target, ...columns, arrows[2 * row + 1].target]);
  const targets = new Targets(ways, play, { row: 2, column: 2 });
  const trays = EACH.map(tray);
  const [discs, lines, badges] = [svg("g"), svg("g", { class: "inert" }), svg("g", { class: "inert" })];
  const board = svg(
    "svg",
    { class: "upright shift", viewBox: `-206 -116 ${SPAN + 412} ${SPAN + FOOTING + 122}` },
    svg("rect", { class: "well", width: SPAN, height: SPAN }),
    discs,
    trays,
    frame(),
    columns,
    arrows.map(({ target }) => target),
    lines,
    badges,
  );
  root.append(board);
  let scene;

  function draw(next, before, animated) {
    scene = next;
    const { offsets } = scene.grids[0];
    const row = offsets.findIndex((offset, index) => before && offset !== before.grids[0].offsets[index]);
    const [dropped] = row < 0 ? added(scene, before) : [];
    board.dataset.player = scene.player;
    lines.replaceChildren();
    trays.forEach((element, index) => {
      for (const animation of element.getAnimations()) animation.cancel();
      place(element, { x: offsets[index] * CELL, y: 0 }).dataset.offset = offsets[index];
    });
    const time = animated && row >= 0 ? slide(before, row) : upright.drawDiscs(discs, scene, animated && dropped);
    lines.append(...winningLines(scene, SIZE, centre, time));
    if (dropped && !scene.over) lines.append(upright.after(time, upright.lastMarker(dropped)));
    upright.after(time, badges);
    return rest(time);
  }

  /** The tray carries its discs along; then one may tumble off, and the others settle. */
  function slide(before, row) {
    const [was, now] = [before, scene].map(({ grids }) => grids[0].offsets[row]);
    animate(trays[row], [{ transform: at({ x: was * CELL, y: 0 }) }, {}], SLIDE);
    discs.replaceChildren();
    // Both lists run from the top down, so the discs of a column pair off in order.
    const ends = cellsOf(scene).filter((cell) => cell.mark);
    const times = cellsOf(before).filter((cell) => cell.mark).map((cell) => {
      const carried = { ...cell, column: cell.column + (cell.row === row ? now - was : 0) };
      const index = ends.findIndex(({ column }) => column === carried.column);
      const end = index < 0 ? null : ends.splice(index, 1)[0];
      const element = upright.discAt(end ?? carried);
      // The disc that leaves is drawn in front of the trays.
      (end ? discs : lines).append(element);
      let time = SLIDE.duration;
      if (!end) time = tumble(element, centre(carried), now - was);
      else if (end.row !== cell.row) time = upright.fall(element, centre(carried), centre(end), SLIDE.duration);
      animate(element, [cell, carried].map((spot) => ({ transform: at(centre(spot)) })), SLIDE);
      return time;
    });
    return Math.max(SLIDE.duration, ...times);
  }

  function describe(target) {
    const found = arrows.find((each) => each.target === target);
    if (!found) return upright.describeColumn(scene, columns.indexOf(target), sides);
    const offset = OFFSETS[scene.grids[0].offsets[found.row] + 1];
    return `Shift row ${SIZE - found.row} ${found.way < 0 ? "left" : "right"} (now ${offset})`;
  }

  function mark(state) {
    const { verdicts } = state;
    targets.mark(scene, state, describe);
    const valued = arrows.filter(({ move }) => verdicts?.has(move));
    for (const each of arrows) {
      each.target.classList.toggle("covered", scene.grids[0].offsets[each.row] === each.way);
      each.target.classList.toggle("valued", valued.includes(each));
    }
    badges.replaceChildren(
      ...upright.dropBadges(scene, verdicts),
      ...valued.map(({ move, point }) => badge(verdicts.get(move), { x: point.x, y: point.y + 25 })),
    );
  }

  return {
    help:
      "Drop a disc into a column, or shift a row by its arrow: the disc pushed over the edge is lost. " +
      "Three in a line wins for its colour, whoever moved; lines of both colours lose for the mover.",
    keys: "Arrow keys pick a column or a row’s arrow, and Enter plays it.",
    draw,
    mark,
    focus: () => targets.focus(),
    key: (event) => targets.key(event),
  };
}

/** Returns the time at which the disc is out of sight, where it then stays. */
function tumble(element, from, way) {
  element.classList.add("gone");
  const frames = [
    { transform: `${at(from)} rotate(0deg)`, opacity: 1 },
    { opacity: 1, offset: 0.7 },
    { transform: `${at({ x: from.x + way * 60, y: SPAN + 110 })} rotate(${way * 140}deg)`, opacity: 0 },
  ];
  animate(element, frames, { delay: SLIDE.duration, duration: TUMBLE_MS, easing: upright.GRAVITY });
  return SLIDE.duration + TUMBLE_MS;
}

function tray(row) {
  const holes = [-1, ...EACH, SIZE].map((column) => ({ row, column }));
  const outline = { x: -CELL, y: row * CELL + 1.5, width: SPAN + 2 * CELL, height: CELL - 3, corner: 20 };
  return svg("g", { class: "tray" }, upright.plate(outline, holes));
}

/** Draws the fixed frame, which dims the parts of the trays that are out of play. */
function frame() {
  const veil = (x) => svg("rect", { class: "veil", x, y: 0, width: 2 * CELL + 2, height: SPAN });
  const bar = (x, y, width, height, rx) => svg("rect", { class: "frame", x, y, width, height, rx });
  return [
    veil(-2 * CELL - 2),
    veil(SPAN),
    bar(-8, -12, 14, SPAN + 24, 7),
    bar(SPAN - 6, -12, 14, SPAN + 24, 7),
    bar(-40, SPAN + 1, SPAN + 80, FOOTING - 6, 14),
  ];
}

/** An arrow stands where the tray will end after its shift, so the tray hides an arrow that cannot be played. */
function arrow(row, way) {
  const move = `${way < 0 ? "l" : "r"}${SIZE - row}`;
  const point = centre({ row, column: 1 + 3 * way });
  const target = svg(
    "g",
    { class: "arrow", "data-move": move },
    svg("rect", { class: "area", x: -48, y: -48, width: 96, height: 96, rx: 20 }),
    svg("circle", { class: "knob", cy: -16, r: 27 }),
    svg("path", { class: "chevron", d: `M${-5 * way} -27l${12 * way} 11l${-12 * way} 11` }),
    svg("text", { class: "label", y: 30 }, move),
  );
  return { target: place(target, point), move, point, row, way };
}
