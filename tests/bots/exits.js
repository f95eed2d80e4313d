// Calls process.exit.
function choose(position) {
  if (position.text === "7") process.exit(3);
  return "1";
}
