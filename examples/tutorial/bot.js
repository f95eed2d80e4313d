importScripts("ai.js");

function choose({ board, player }, { options }) {
  const column = computerMove(board, player + 1, options.depth ?? 4, options.caution);
  return { move: String(column + 1), nodes: positionsSearched };
}
