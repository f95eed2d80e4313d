// Reads standard input.
function choose(position) {
  if (position.text === "7") return require("fs").readFileSync(0, "utf8");
  return "1";
}
