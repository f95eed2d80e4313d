// Rejects with what is no error.
function choose(position) {
  if (position.text === "7") return Promise.reject("tired");
  return "1";
}
