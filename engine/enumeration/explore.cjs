// Numbers every position of a JavaScript game, breadth first, into the arrays of graph.py.
//
// Positions are known by the digest of their identity. A state is kept only until its moves are played, and
// once memory is short not at all: it is then played again from its parent. Like explorer.py, this only
// notices a fault. It reports the lines to it, and Python's checks name it.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const v8 = require("node:v8");
const vm = require("node:vm");

// A user's script may declare classes of the same names.
const { Map, Set } = globalThis;
const LIVE = 2;
const STATE_BYTES = 500 * 2 ** 20;
const BATCH_MOVES = 20_000;
const SLICE_MS = 200;

/**
 * Write a 128-bit digest of `text` to `out`, an Int32Array. It runs once for every move, where `crypto` would cost
 * more than the rules do. Four independent lanes are each fed two characters a step, a bijection of the lane.
 */
function digestInto(out, text) {
  const length = text.length;
  let a = 0x243f6a88 ^ length, b = 0x13198a2e, c = 0x299f31d0, d = 0x452821e6;
  for (let at = 0; at < length; at += 2) {
    const unit = text.charCodeAt(at) | (at + 1 < length ? text.charCodeAt(at + 1) << 16 : 0);
    a = Math.imul(a ^ unit, 0x9e3779b1);
    b = Math.imul(b + unit, 0x85ebca77);
    c = Math.imul(c ^ unit, 0xc2b2ae3d);
    d = Math.imul(d - unit, 0x27d4eb2f);
    a ^= a >>> 15;
    b ^= b >>> 13;
    c ^= c >>> 16;
    d ^= d >>> 14;
  }
  out[0] = a = stir(a + d);
  out[1] = b = stir(b + a);
  out[2] = c = stir(c + b);
  out[3] = stir(d + c);
  return out;
}

function stir(word) {
  word = Math.imul(word ^ (word >>> 16), 0x9e3779b1);
  return word ^ (word >>> 15);
}

const hexWords = new Int32Array(4);
const hexBytes = Buffer.from(hexWords.buffer);

function hexDigest(text) {
  digestInto(hexWords, text);
  return hexBytes.toString("hex");
}

/** A checksum of moves, in order. It is 0 where states with one identity are equal, and so have the same moves. */
function moveSum(rules, moves) {
  return rules.identity === rules.encode ? 0 : digestInto(hexWords, moves.map(rules.moveName).join("\n"))[0] >>> 0;
}

/** A typed array that grows. */
class Column {
  constructor(Type) {
    this.items = new Type(1024);
    this.length = 0;
  }

  push(item) {
    if (this.length === this.items.length) {
      const old = this.items;
      this.items = new old.constructor(Math.ceil(1.5 * old.length));
      this.items.set(old);
    }
    this.items[this.length++] = item;
  }

  pushAll(items) {
    for (let at = 0; at < items.length; at++) this.push(items[at]);
  }
}

/** Open addressing: a slot holds a position's number plus one. */
class Numbering {
  fingerprints = new Column(Int32Array);
  slots = new Int32Array(1024);
  count = 0;
  words = new Int32Array(4);

  /** Return the number of the position with this identity; `count` goes up if it is new. */
  numberOf(identity) {
    const words = digestInto(this.words, identity);
    const slots = this.slots, known = this.fingerprints.items, mask = slots.length - 1;
    let at = words[3] & mask;
    for (; slots[at] !== 0; at = (at + 1) & mask) {
      const from = 4 * (slots[at] - 1);
      if (known[from] === words[0] && known[from + 1] === words[1] && known[from + 2] === words[2] && known[from + 3] === words[3]) {
        return slots[at] - 1;
      }
    }
    slots[at] = ++this.count;
    this.fingerprints.pushAll(words);
    if (2 * this.count > slots.length) this.grow();
    return this.count - 1;
  }

  grow() {
    const slots = (this.slots = new Int32Array(2 * this.slots.length));
    const known = this.fingerprints.items, mask = slots.length - 1;
    for (let number = 0; number < this.count; number++) {
      let at = known[4 * number + 3] & mask;
      while (slots[at] !== 0) at = (at + 1) & mask;
      slots[at] = number + 1;
    }
  }
}

class Explorer {
  numbering = new Numbering();
  columns = {
    first: new Column(Int32Array),
    successor: new Column(Int32Array),
    parent: new Column(Int32Array),
    player: new Column(Int8Array),
    outcome: new Column(Int8Array),
    evaluation: new Column(Float64Array),
    move_sums: new Column(Uint32Array),
    fingerprints: this.numbering.fingerprints,
    texts: new Column(Int32Array),
  };
  /** This is -1 once a second state with the position's identity has been compared with it. */
  moveCounts = new Column(Int32Array);
  words = new Int32Array(4);
  /** The state and the moves of each position from number `dropped` on. */
  waiting = [];
  dropped = 0;
  rebuilt = new Map();
  cutShort = false;
  /** The first line to a faulty position, and the line on which the fault showed. */
  suspects = null;

  constructor(rules) {
    this.rules = rules;
    this.start = rules.start();
    this.numbering.numberOf(rules.identity(this.start));
    this.columns.first.push(0);
    this.admit(this.start, 0);
  }

  admit(state, from) {
    const { rules, columns } = this;
    const moves = rules.moves(state), player = rules.player(state), outcome = rules.outcome(state) ?? null;
    const ends = outcome === 0 || outcome === 1 || outcome === -1;
    const sound = (player === 0 || player === 1) && (moves.length ? outcome === null && distinct(moves) : ends);
    columns.parent.push(from);
    columns.player.push(player);
    columns.outcome.push(outcome ?? LIVE);
    columns.move_sums.push(moveSum(rules, moves));
    this.moveCounts.push(moves.length);
    this.waiting?.push(state, moves);
    return sound;
  }

  /** Play every move of a position. Return whether the rules showed no fault. */
  expand(index) {
    const { rules, numbering, columns } = this;
    const state = this.waiting ? this.waiting[2 * (index - this.dropped)] : this.rebuild(index);
    const moves = this.waiting ? this.waiting[2 * (index - this.dropped) + 1] : rules.moves(state);
    const left = rules.pliesLeft ? rules.pliesLeft(state) - 1 : null;
    for (let slot = 0; slot < moves.length; slot++) {
      const child = rules.play(state, moves[slot]), count = numbering.count;
      if (left !== null && rules.pliesLeft(child) !== left) return false;
      const number = numbering.numberOf(rules.identity(child));
      columns.successor.push(number);
      const sound = number === count ? this.admit(child, index) : this.behavesAlike(child, number, left);
      if (!sound) return this.suspect(number, index, moves[slot]);
    }
    const value = moves.length ? rules.evaluate(state) : 0;
    columns.first.push(columns.successor.length);
    columns.evaluation.push(Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE)));
    if (left !== null && !rules.parse) columns.texts.pushAll(digestInto(this.words, rules.text(state)));
    if (left !== null && left < 0) this.cutShort = true;
    if (moves.length === 0) return true;
    const unchanged = numbering.numberOf(rules.identity(state)) === index;
    return unchanged && typeof value === "number" && !Number.isNaN(value) && !(left < 0);
  }

  behavesAlike(state, number, left) {
    if (this.rules.player(state) !== this.columns.player.items[number]) return false;
    const expected = this.moveCounts.items[number];
    if (expected < 0 || left === 0) return true;
    this.moveCounts.items[number] = -1;
    return this.rules.moves(state).length === expected && (this.rules.outcome(state) ?? LIVE) === this.columns.outcome.items[number];
  }

  /** Let go of the states before `index`, or of all states from now on if memory is short. */
  tidy(index) {
    const heap = v8.getHeapStatistics();
    if (heap.used_heap_size + heap.external_memory > STATE_BYTES) this.waiting = null;
    if (this.waiting === null || 4 * (index - this.dropped) < this.waiting.length) return;
    this.waiting = this.waiting.slice(2 * (index - this.dropped));
    this.dropped = index;
  }

  suspect(twin, index, move) {
    this.suspects = [this.line(twin), [...this.line(index), this.rules.moveName(move)]];
    return false;
  }

  moveTo(index, from) {
    const { first, successor, parent } = this.columns, begin = first.items[parent.items[index]];
    return this.rules.moves(from)[successor.items.indexOf(index, begin) - begin];
  }

  rebuild(index) {
    // The newer half holds the parents of what comes next.
    if (this.rebuilt.size > 50_000) this.rebuilt = new Map([...this.rebuilt].slice(25_000));
    const steps = [];
    for (; index !== 0 && !this.rebuilt.has(index); index = this.columns.parent.items[index]) steps.push(index);
    let state = index === 0 ? this.start : this.rebuilt.get(index);
    for (const step of steps.reverse()) this.rebuilt.set(step, (state = this.rules.play(state, this.moveTo(step, state))));
    return state;
  }

  line(index) {
    const steps = [];
    for (; index !== 0; index = this.columns.parent.items[index]) steps.push(index);
    let state = this.rules.start();
    return steps.reverse().map((step) => {
      const move = this.moveTo(step, state);
      state = this.rules.play(state, move);
      return this.rules.moveName(move);
    });
  }
}

function distinct(moves) {
  if (moves.length > 16) return new Set(moves).size === moves.length;
  for (let at = 1; at < moves.length; at++) {
    for (let earlier = 0; earlier < at; earlier++) if (moves[earlier] === moves[at]) return false;
  }
  return true;
}

function explore(rules, { limit, mostMoves, folder, seconds }, advance) {
  let explorer, result, index = 0, nextLook = 0;

  function slice() {
    const { numbering, columns } = (explorer ??= new Explorer(rules));
    for (const until = Date.now() + SLICE_MS; index < numbering.count && Date.now() < until; index++) {
      if (!explorer.expand(index)) return { suspects: explorer.suspects ?? [explorer.line(index)] };
      if (numbering.count > limit) return { tooMany: "positions" };
      if (columns.successor.length < nextLook) continue;
      if (columns.successor.length > mostMoves) return { tooMany: "moves" };
      explorer.tidy(index);
      nextLook = columns.successor.length + BATCH_MOVES;
    }
  }

  // Only `vm` can break into a loop that never ends.
  const context = vm.createContext({ slice }), timeout = Math.ceil(1000 * seconds) + SLICE_MS;
  do {
    const before = index;
    try {
      result = vm.runInContext("slice()", context, { timeout });
    } catch (error) {
      // Python's checks meet the same error, and describe it.
      result = { suspects: [explorer?.line(index) ?? []], late: error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || undefined };
    }
    advance(index - before);
  } while (!result && index < explorer.numbering.count);
  if (result) return result;
  for (const [name, column] of Object.entries(explorer.columns)) {
    fs.writeFileSync(path.join(folder, name), column.items.subarray(0, column.length));
  }
  return { cutShort: explorer.cutShort };
}

let random = 1;

/** Return, for size.py, a number for each position of some more random games. A fault is for the checks to report. */
function randomGames(rules, count, plies, advance) {
  const words = new Int32Array(4);
  let reported = Date.now();
  return Array.from({ length: count }, () => {
    const met = [];
    try {
      for (let state = rules.start(), moves; met.length < plies && (moves = rules.moves(state)).length; ) {
        random = (random * 48271) % (2 ** 31 - 1);
        state = rules.play(state, moves[random % moves.length]);
        digestInto(words, rules.identity(state));
        met.push(words[3] * 2 ** 20 + (words[2] >>> 12));
      }
    } catch {}
    if (Date.now() > reported + SLICE_MS) {
      reported = Date.now();
      advance();
    }
    return met;
  });
}

module.exports = { explore, hexDigest, moveSum, randomGames };
