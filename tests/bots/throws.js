// Throws an error.
function choose(position) {
  if (position.text === "7") position.nothing.here;
  return "1";
}
