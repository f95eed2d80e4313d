// Throws between moves.
function choose(position) {
  if (position.text === "7") setImmediate(() => position.nothing.here);
  return "1";
}
