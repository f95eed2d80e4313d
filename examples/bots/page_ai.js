// A web page's Connect Four AI, which knows nothing of Plymark and exports nothing.
// Its grid is seven stacks of "Y" and "R", each from the bottom up. adapter.js wraps it.

const HEIGHT = 6;

function madeFour(grid, column) {
  const row = grid[column].length - 1;
  const colour = grid[column][row];
  const run = (dx, dy, n = 1) => (grid[column + n * dx]?.[row + n * dy] === colour ? run(dx, dy, n + 1) : n - 1);
  return [[1, 0], [0, 1], [1, 1], [1, -1]].some(([dx, dy]) => run(dx, dy) + run(-dx, -dy) >= 3);
}

function rate(grid, column, colour, depth) {
  grid[column].push(colour);
  let score = 0;
  if (madeFour(grid, column)) {
    score = depth;
  } else if (depth > 1) {
    const replies = openColumns(grid).map((next) => rate(grid, next, colour === "Y" ? "R" : "Y", depth - 1));
    score = replies.length ? -Math.max(...replies) : 0;
  }
  grid[column].pop();
  return score;
}

function openColumns(grid) {
  return [0, 1, 2, 3, 4, 5, 6].filter((column) => grid[column].length < HEIGHT);
}

function bestColumn(grid, colour, depth) {
  const open = openColumns(grid);
  const scores = open.map((column) => rate(grid, column, colour, depth));
  const best = open.filter((_, index) => scores[index] === Math.max(...scores));
  return best[Math.floor(Math.random() * best.length)];
}

document.getElementById("status").textContent = "Your move";
