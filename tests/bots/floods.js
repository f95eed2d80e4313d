// Prints without end.
function choose(position) {
  if (position.text === "7") for (;;) console.log("x".repeat(1000));
  return "1";
}
