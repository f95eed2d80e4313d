// A Connect Four bot that likes the middle, as an ES module.
//
// plymark run connect-four -a examples/bots/centre.mjs:choose:spread=2

export async function choose(position, { rng, options }) {
  const spread = options.spread ?? 1;
  const distance = (move) => Math.abs(Number(move) - 4) + spread * rng();
  const ranked = position.moves.map((move) => [distance(move), move]).sort((a, b) => a[0] - b[0]);
  return ranked[0][1];
}
