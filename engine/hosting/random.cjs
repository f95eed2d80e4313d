// A Math.random that can be seeded. It runs in Node and in a page.
"use strict";

/** Its one item is 1 after a draw. Workers share it with the thread that started them. */
let drew = new Int32Array(globalThis.SharedArrayBuffer ? new SharedArrayBuffer(4) : 1);
let random, seed;

/** Return whether Math.random was called since this was last called. */
function drewRandom() {
  return Atomics.exchange(drew, 0, 0) === 1;
}

/** Return what seeds a worker from this thread's generator. That does not count as a draw. */
function seedForWorker() {
  const before = drew[0];
  const word = () => Math.floor(random() * 2 ** 32).toString(16).padStart(8, "0");
  const digits = word() + word() + word() + word();
  drew[0] = before;
  return { digits, drew };
}

function seedAsWorker(given) {
  if (drew[0]) given.drew[0] = 1;
  drew = given.drew;
  seed(given.digits);
}

/** Math.random becomes sfc32, a small generator, with a fixed seed. Return the function that seeds it. */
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
  Math.random = random = () => {
    drew[0] = 1;
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  };
  seed = (digits) => {
    for (let word = 0; word < 4; word++) state[word] = parseInt(digits.slice(8 * word, 8 * word + 8), 16);
    for (let round = 0; round < 12; round++) next();
  };
  seed("0".repeat(32));
  return seed;
}

module.exports = { drewRandom, replaceRandom, seedAsWorker, seedForWorker };
