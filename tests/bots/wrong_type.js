// Forgets to return its move.
function choose(position) {
  if (position.text === "7") return;
  return "1";
}
