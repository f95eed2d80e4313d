// plymark run connect-four -a examples/bots/adapter.js:choose:depth=1..4
importScripts("page_ai.js");

function choose({ board, player }, { options }) {
  // Plymark's board is rows from the top, of 0, 1 and 2. The page's is stacks of "Y" and "R".
  const stack = (column) => board.map((row) => " YR"[row[column]]).filter((disc) => disc !== " ").reverse();
  const grid = board[0].map((_, column) => stack(column));
  return String(bestColumn(grid, "YR"[player], options.depth ?? 4) + 1);
}
