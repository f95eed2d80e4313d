// Three Men's Morris. Each side places three men, and then slides one a turn along a line to a free
// neighbouring point. Three in a line wins. Play can go on for ever, which is a draw.
//
// plymark solve examples/games/morris.js

const POINTS = ["a3", "b3", "c3", "a2", "b2", "c2", "a1", "b1", "c1"];
const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
const STEPS = LINES.flatMap(([a, b, c]) => [[a, b], [b, a], [b, c], [c, b]]);

export function start() {
  return { board: Array(9).fill("."), turn: "x" };
}

export function player(state) {
  return state.turn === "x" ? 0 : 1;
}

export function moves({ board, turn }) {
  if (LINES.some((line) => line.every((point) => board[point] === other(turn)))) return [];
  if (board.filter((man) => man === turn).length < 3) return POINTS.filter((_, point) => board[point] === ".");
  const open = STEPS.filter(([from, to]) => board[from] === turn && board[to] === ".");
  return open.map(([from, to]) => `${POINTS[from]}-${POINTS[to]}`);
}

export function play({ board, turn }, move) {
  const [to, from] = move.split("-").map((name) => POINTS.indexOf(name)).reverse();
  return { board: board.map((man, point) => (point === to ? turn : point === from ? "." : man)), turn: other(turn) };
}

// The side to move has lost if the other has a line, or if it cannot move.
export function outcome(state) {
  return moves(state).length ? null : -1;
}

export function text({ board, turn }) {
  return `${board.join("").match(/.../g).join("/")} ${turn}`;
}

export function evaluate({ board, turn }) {
  return board[4] === "." ? 0 : board[4] === turn ? 1 : -1;
}

function other(turn) {
  return turn === "x" ? "o" : "x";
}
