// Prints what is not UTF-8, with no line end.
function choose(position) {
  if (position.text === "7") process.stdout.write(Buffer.alloc(400000, 0xff));
  return "1";
}
