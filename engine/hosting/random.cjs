// A Math.random that can be seeded.
"use strict";

let drew = false;

/** Return whether Math.random was called since this was last called. */
function drewRandom() {
  const before = drew;
  drew = false;
  return before;
}

/** Math.random becomes sfc32, a small generator that can be seeded. Gives the function that seeds it. */
function replaceRandom() {
  const state = new Int32Array(4);
  function next() {
    const b = state[1];
    const c = state[2];
    const result = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return result >>> 0;
  }
  Math.random = () => {
    drew = true;
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  };
  return (digits) => {
    for (let word = 0; word < 4; word++) state[word] = parseInt(digits.slice(8 * word, 8 * word + 8), 16);
    for (let round = 0; round < 12; round++) next();
  };
}

module.exports = { drewRandom, replaceRandom };
