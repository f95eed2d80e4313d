// Loops for ever.
function choose(position) {
  if (position.text === "7") for (;;);
  return "1";
}
