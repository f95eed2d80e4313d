// The computer player of index.html: minimax with alpha-beta pruning.
// It has one bug, which docs/tutorial.md finds and fixes.

const ROWS = 6;
const COLS = 7;
const EMPTY = 0;
const WIN = 100000;
const CENTRE_FIRST = [3, 2, 4, 1, 5, 0, 6];
const DIRECTIONS = [[0, 1], [1, 0], [1, 1], [-1, -1]];

// For each cell, the lines of four that pass through it.
const LINES = Array.from({ length: ROWS }, () => Array.from({ length: COLS }, () => []));
for (let row = 0; row < ROWS; row++) {
  for (let col = 0; col < COLS; col++) {
    for (const [down, right] of DIRECTIONS) {
      const line = [0, 1, 2, 3].map((step) => [row + step * down, col + step * right]);
      if (line.every(([r, c]) => r >= 0 && r < ROWS && c >= 0 && c < COLS)) {
        for (const [r, c] of line) LINES[r][c].push(line);
      }
    }
  }
}

let positionsSearched = 0;
let defence = 1;

// The row where a disc lands, or -1 if the column is full. Row 0 is the top.
function landingRow(grid, col) {
  let row = ROWS - 1;
  while (row >= 0 && grid[row][col] !== EMPTY) row--;
  return row;
}

// What a disc in this cell is worth: points for the lines that it builds, and for those that it spoils.
function rateCell(grid, row, col, piece) {
  let points = 0;
  for (const line of LINES[row][col]) {
    let mine = 0;
    let theirs = 0;
    for (const cell of line) {
      const disc = grid[cell[0]][cell[1]];
      if (disc === piece) mine++;
      else if (disc !== EMPTY) theirs++;
    }
    if (mine === 3) return WIN;
    if (theirs === 0) points += [1, 9, 40][mine];
    else if (mine === 0) points += defence * [0, 1, 10, 50][theirs];
  }
  return points;
}

// The best column for `piece`, and its score. `lead` is the points by which `piece` is ahead so far.
function minimax(grid, piece, depth, lead, alpha, beta) {
  let best = null;
  for (const col of CENTRE_FIRST) {
    const row = landingRow(grid, col);
    if (row < 0) continue;
    positionsSearched++;
    const points = rateCell(grid, row, col, piece);
    let score = points === WIN ? WIN + depth : lead + points;
    if (points !== WIN && depth > 1) {
      grid[row][col] = piece;
      score = -minimax(grid, 3 - piece, depth - 1, -score, -beta, -alpha).score;
      grid[row][col] = EMPTY;
    }
    if (best === null || score > best.score) best = { col, score };
    alpha = Math.max(alpha, score);
    if (alpha >= beta) break;
  }
  return best ?? { col: -1, score: 0 };
}

// `caution` is how much spoiling a line counts, beside building one.
function computerMove(grid, piece, depth, caution = 1) {
  defence = caution;
  positionsSearched = 0;
  return minimax(grid, piece, depth, 0, -Infinity, Infinity).col;
}
