// The tables of prover.cjs. Entries, goals and edges are row numbers in typed arrays, and keys are copied into one:
// as objects and strings, they kept the garbage collector busier than the rules.
//
//   slots    open addressing: the entries, by the hashes of their keys
//   keys     an entry's whole key lies from `key` up to `keyEnd`: its length, and then two characters a row
//   edges    a goal's open ones lie from `first` up to `end`, sorted, the most promising first
"use strict";

const WIN = 1e9;
const NONE = -1;

/** Named columns that grow together. */
class Rows {
  constructor(integers, floats) {
    this.length = 0;
    this.capacity = 1024;
    this.columns = [...integers, ...floats];
    for (const name of integers) this[name] = new Int32Array(this.capacity);
    for (const name of floats) this[name] = new Float64Array(this.capacity);
  }

  /** Add rows, and return the number of the first. */
  add(count) {
    if ((this.length += count) > this.capacity) this.grow();
    return this.length - count;
  }

  grow() {
    this.capacity = 2 * this.length;
    for (const name of this.columns) {
      const old = this[name];
      (this[name] = new old.constructor(this.capacity)).set(old);
    }
  }

  /** Keep only these rows, given in rising order. */
  keep(rows) {
    for (const name of this.columns) for (let row = 0, column = this[name]; row < rows.length; row++) column[row] = column[rows[row]];
    this.length = rows.length;
  }
}

// One search runs at a time, and fresh memory is slow to touch, so each takes over the last one's.
const keys = new Rows(["units"], []);
const entries = new Rows(["key", "keyEnd", "hash", "lower", "upper", "goal"], ["work"]);
const goals = new Rows(["entry", "need", "player", "era", "other", "first", "end", "met", "onPath", "best"], ["disproof"]);
const edges = new Rows(["slot", "order", "history", "child"], ["proof", "disproof"]);
let slots;

function clear() {
  keys.length = entries.length = goals.length = edges.length = 0;
  index(1024);
}

/** Return the entry of a key, adding one if there is none. */
function entryOf(key) {
  const { length } = key, from = keys.add(1 + ((length + 1) >> 1)), { units } = keys, mask = slots.length - 1;
  let hash = (units[from] = length);
  for (let at = 0, row = from + 1; at < length; at += 2) {
    hash = Math.imul(hash ^ (units[row++] = key.charCodeAt(at) | (at + 1 < length ? key.charCodeAt(at + 1) << 16 : 0)), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  let slot = hash & mask;
  for (; slots[slot] !== NONE; slot = (slot + 1) & mask) {
    if (entries.hash[slots[slot]] !== hash) continue;
    let at = from;
    for (let known = entries.key[slots[slot]]; at < keys.length && units[at] === units[known]; known++) at++;
    if (at < keys.length) continue;
    keys.length = from;
    return slots[slot];
  }
  const entry = (slots[slot] = entries.add(1));
  entries.key[entry] = from;
  entries.keyEnd[entry] = keys.length;
  entries.hash[entry] = hash;
  entries.lower[entry] = 1 - WIN;
  entries.upper[entry] = WIN - 1;
  entries.goal[entry] = NONE;
  entries.work[entry] = 0;
  if (2 * entries.length > slots.length) index(4 * slots.length);
  return entry;
}

function index(size) {
  slots = new Int32Array(size).fill(NONE);
  for (let entry = 0; entry < entries.length; entry++) {
    let slot = entries.hash[entry] & (size - 1);
    while (slots[slot] !== NONE) slot = (slot + 1) & (size - 1);
    slots[slot] = entry;
  }
}

/** Keep the entries with more work than `least`, and their goals of this era. Each edge looks its child up again. */
function compact(least, era) {
  const kept = { entries: [], goals: [], edges: [] }, renumbered = new Int32Array(entries.length).fill(NONE);
  keys.length = 0;
  for (let entry = 0; entry < entries.length; entry++) {
    if (entries.work[entry] <= least) continue;
    renumbered[entry] = kept.entries.push(entry) - 1;
    keys.units.copyWithin(keys.length, entries.key[entry], entries.keyEnd[entry]);
    entries.key[entry] = keys.add(entries.keyEnd[entry] - entries.key[entry]);
    entries.keyEnd[entry] = keys.length;
  }
  entries.keep(kept.entries);
  index(slots.length);
  entries.goal.fill(NONE);
  for (let goal = 0; goal < goals.length; goal++) {
    const entry = renumbered[goals.entry[goal]], first = kept.edges.length;
    if (entry === NONE || goals.era[goal] !== era) continue;
    for (let edge = goals.first[goal]; edge < goals.end[goal]; edge++) kept.edges.push(edge);
    [goals.entry[goal], goals.first[goal], goals.end[goal], goals.other[goal]] = [entry, first, kept.edges.length, entries.goal[entry]];
    entries.goal[entry] = kept.goals.push(goal) - 1;
  }
  goals.keep(kept.goals);
  edges.keep(kept.edges);
  edges.child.fill(NONE);
}

function settles(entry, need) {
  return entries.lower[entry] >= need || entries.upper[entry] < need;
}

function isOpen(goal) {
  return goals.first[goal] < goals.end[goal];
}

function precedes(one, other) {
  const { proof, order } = edges;
  return proof[one] < proof[other] || (proof[one] === proof[other] && order[one] < order[other]);
}

function swap(one, other) {
  const { slot, order, history, child, proof, disproof } = edges;
  exchange(slot, one, other);
  exchange(order, one, other);
  exchange(history, one, other);
  exchange(child, one, other);
  exchange(proof, one, other);
  exchange(disproof, one, other);
}

function exchange(column, one, other) {
  const kept = column[one];
  column[one] = column[other];
  column[other] = kept;
}

module.exports = { NONE, WIN, clear, compact, edges, entries, entryOf, goals, isOpen, precedes, settles, swap };
