// Gives a promise that never settles.
function choose(position) {
  if (position.text === "7") return new Promise(() => {});
  return "1";
}
