// A port of prover.py, which explains the method. It runs in Node beside a JavaScript game's rules, and takes
// the same steps: the tests require the same answers from both, at the same node counts.
//
// Bounds travel as [lower, upper], and questions as [slot or null, need].
"use strict";

const { NONE, WIN, clear, compact, edges, entries, entryOf, goals, isOpen, precedes, settles, swap } = require("./tables.cjs");

// A user's script may declare a class of the same name.
const { Map } = globalThis;
const ENTRY_BYTES = 250;
const EDGE_BYTES = 100;
const KEY_BYTES_PER_CHARACTER = 3;
const STATE_BYTES_PER_CHARACTER = 10;
const SWITCH_RATIO = 1.3;
const PLAYOUTS = 12;
const PLAYOUT_PLIES = 32;
const NODES_BEFORE_PLAYOUTS = 256;
const SIMILAR_LENGTH_RATIO = 0.7;
const MAX_NUMBER = 1e12;
const HISTORY_REWARD = 0.1;
const HISTORY_PENALTY = 0.03;
const EVALUATION_WEIGHT = 0.2;
const ENDING = "a position must have either moves or an outcome";

/** A step of the path. `children` and their `replies` are at hand, by slot, if the goal was expanded on this visit. */
class Frame {
  goal = NONE;
  state = null;
  moves = null;
  expanded = false;
  children = [];
  replies = [];
  mostProof = Infinity;
  mostDisproof = Infinity;
  began = 0;
}

class Prover {
  constructor(rules, root, clock, { tableBytes, graphBytes }) {
    this.rules = rules;
    this.root = root;
    this.clock = clock;
    this.tableBytes = tableBytes;
    this.graphBytes = graphBytes;
    clear();
    this.path = [new Frame()];
    /** For each side, a move's place in `weights`. */
    this.histories = [new Map(), new Map()];
    this.weights = [];
    this.era = this.proofs = this.movesSeen = this.bytes = this.evaluations = 0;
    this.evaluated = 1e-9;
    this.loops = rules.pliesLeft !== undefined;
    this.depthFirst = null;
    this.player = rules.player(root);
    this.children = rules.moves(root).map((move) => rules.play(root, move));
    this.nodes = this.children.length;
    this.entryBytes = ENTRY_BYTES + KEY_BYTES_PER_CHARACTER * rules.identity(root).length;
    this.results = this.children.map((child) => this.rules.result(child, this.player));
    for (const [slot, child] of this.children.entries()) {
      if ((this.results[slot] === null) === (rules.moves(child).length === 0)) throw new Error(ENDING);
      const entry = this.entry(child);
      entries.work[entry] = Infinity;
    }
    // These are the first rows, and shrinking the table never drops or moves them.
    this.entries = this.children.map((child) => this.entry(child));
  }

  work(questions, share, budget) {
    if (this.depthFirst === null && this.nodes >= NODES_BEFORE_PLAYOUTS) this.depthFirst = this.gamesLastAlike();
    const stuck = questions.filter((question) => !this.ask(question, Math.min(this.nodes + share, budget)));
    return [this.nodes, this.entries.map((_, slot) => this.moveBounds(slot)), stuck, this.loops];
  }

  reachable(mostMoves) {
    const { rules } = this, states = [this.root], legal = [rules.moves(this.root)];
    let atLeast = rules.pliesLeft ? 0 : this.movesSeen;
    if (atLeast > mostMoves) return null;
    const stateBytes = this.entryBytes + STATE_BYTES_PER_CHARACTER * rules.encode(this.root).length;
    const numbers = new Map([[entryOf(rules.identity(this.root)), 0]]);
    const first = [0], successor = [], players = [], outcomes = [];
    for (let index = 0, count = legal[0].length; index < states.length; index++) {
      const state = states[index], moves = legal[index];
      this.clock.visit(state);
      for (const move of moves) {
        const child = rules.play(state, move), entry = entryOf(rules.identity(child));
        if (!numbers.has(entry)) {
          numbers.set(entry, states.length);
          states.push(child);
          legal.push(rules.moves(child));
          count += legal.at(-1).length;
          if (entries.work[entry] === 0) atLeast += legal.at(-1).length;
        }
        successor.push(numbers.get(entry));
      }
      if (Math.max(count, atLeast) > mostMoves || states.length * stateBytes + count * EDGE_BYTES > this.graphBytes) return null;
      first.push(successor.length);
      players.push(moves.length ? rules.player(state) : 0);
      outcomes.push(this.rules.result(state, 0));
      if ((outcomes.at(-1) === null) === (moves.length === 0)) throw new Error(ENDING);
    }
    return [first, successor, players, outcomes];
  }

  gamesLastAlike() {
    const { rules } = this, lengths = [], longest = Math.min(PLAYOUT_PLIES, rules.pliesLeft?.(this.root) ?? Infinity);
    for (let random = 1; lengths.length < PLAYOUTS; ) {
      let state = this.root, plies = 0;
      for (let moves; plies < longest && (moves = rules.moves(state)).length; plies++) {
        this.clock.visit(state);
        random = (random * 48271) % (2 ** 31 - 1);
        state = rules.play(state, moves[random % moves.length]);
      }
      lengths.push(plies);
      if (plies === longest || Math.min(...lengths) < SIMILAR_LENGTH_RATIO * Math.max(...lengths)) return false;
    }
    return true;
  }

  moveBounds(slot) {
    const result = this.results[slot], lower = entries.lower[this.entries[slot]], upper = entries.upper[this.entries[slot]];
    if (result !== null) return [result * (WIN - 1), result * (WIN - 1)];
    return (this.rules.player(this.children[slot]) === this.player ? [lower, upper] : [-upper, -lower]).map(earlier);
  }

  ask([slot, need], stop) {
    const state = slot === null ? this.root : this.children[slot], player = this.rules.player(state);
    if (slot !== null) need = needAfter(need, player === this.player);
    for (let proofs = -1; this.nodes < stop; ) {
      if (this.bytes > this.tableBytes) this.shrinkTable();
      const goal = this.goal(this.enter(0, state, null), player, need);
      this.search(goal, stop);
      if (settles(goals.entry[goal], need)) break;
      if (isOpen(goal)) continue;
      if (proofs === this.proofs) return false;
      proofs = this.proofs;
      this.era++;
    }
    return true;
  }

  search(goal, stop) {
    const { rules, path, weights } = this;
    for (let depth = 0, mostProof = Infinity, mostDisproof = Infinity; ; ) {
      let child = goal, open = isOpen(goal), met = goals.met[goal] === 1;
      const edge = goals.first[goal];
      if (open && edges.proof[edge] < mostProof && goals.disproof[goal] < mostDisproof && this.nodes < stop && this.bytes <= this.tableBytes) {
        const frame = path[depth++], slot = edges.slot[edge];
        frame.goal = goal;
        frame.mostProof = mostProof;
        frame.mostDisproof = mostDisproof;
        frame.began = this.nodes++;
        goals.onPath[goal] = 1;
        goals.disproof[goal] -= edges.disproof[edge];
        const state = frame.expanded ? frame.children[slot] : rules.play(frame.state, (frame.moves ??= rules.moves(frame.state))[slot]);
        const next = this.enter(depth, state, frame.expanded ? frame.replies[slot] : null);
        if ((child = edges.child[edge]) === NONE || goals.era[child] !== this.era) {
          const player = rules.player(state);
          child = this.goal(next, player, needAfter(goals.need[goal], player === goals.player[goal]));
          edges.child[edge] = child;
        }
        const isLast = edge + 1 === goals.end[goal], same = goals.player[child] === goals.player[goal];
        const proof = isLast || this.depthFirst ? mostProof : Math.min(mostProof, edges.proof[edge + 1] * SWITCH_RATIO + 1);
        const disproof = mostDisproof - goals.disproof[goal];
        mostProof = same ? proof : disproof;
        mostDisproof = same ? disproof : proof;
        if (goals.onPath[child] === 0) {
          goal = child;
          continue;
        }
        this.loops = true;
        open = false;
        met = goals.need[child] === 0;
      } else if (depth === 0) {
        return;
      }

      const frame = path[--depth];
      ({ goal, mostProof, mostDisproof } = frame);
      const entry = goals.entry[goal], taken = goals.first[goal], same = goals.player[child] === goals.player[goal];
      goals.onPath[goal] = 0;
      entries.work[entry] += this.nodes - frame.began;
      if (open) {
        const proof = Math.min(edges.proof[goals.first[child]], MAX_NUMBER), disproof = Math.min(goals.disproof[child], MAX_NUMBER);
        if (!this.depthFirst) edges.proof[taken] = same ? proof : disproof;
        goals.disproof[goal] += edges.disproof[taken] = same ? disproof : proof;
        for (let at = taken; at + 1 < goals.end[goal] && precedes(at + 1, at); at++) swap(at, at + 1);
        continue;
      }
      const lower = entries.lower[goals.entry[child]], upper = entries.upper[goals.entry[child]], history = edges.history[taken];
      entries.lower[entry] = Math.max(entries.lower[entry], earlier(same ? lower : 0 - upper));
      if (met === same) {
        weights[history] -= (1 + weights[history]) * HISTORY_REWARD;
        this.finish(goal, 1);
        continue;
      }
      weights[history] *= 1 - HISTORY_PENALTY;
      goals.best[goal] = Math.max(goals.best[goal], earlier(same ? upper : 0 - lower));
      if (++goals.first[goal] === goals.end[goal]) {
        entries.upper[entry] = Math.min(entries.upper[entry], goals.best[goal]);
        this.finish(goal, 0);
      }
    }
  }

  enter(depth, state, moves) {
    if (depth === this.path.length) this.path.push(new Frame());
    const frame = this.path[depth];
    frame.state = state;
    frame.moves = moves;
    frame.expanded = false;
    return frame;
  }

  finish(goal, met) {
    goals.met[goal] = met;
    goals.end[goal] = goals.first[goal];
    if (settles(goals.entry[goal], goals.need[goal])) this.proofs++;
  }

  entry(state) {
    const { rules } = this;
    return entryOf(rules.pliesLeft ? `${rules.pliesLeft(state)} ${rules.identity(state)}` : rules.identity(state));
  }

  goal(frame, player, need) {
    const entry = this.entry(frame.state);
    let other = entries.goal[entry];
    if (other !== NONE && goals.era[other] !== this.era) other = NONE;
    for (let goal = other; goal !== NONE; goal = goals.other[goal]) if (goals.need[goal] === need) return goal;
    const goal = (entries.goal[entry] = goals.add(1));
    goals.entry[goal] = entry;
    goals.need[goal] = need;
    goals.player[goal] = player;
    goals.era[goal] = this.era;
    goals.other[goal] = other;
    goals.first[goal] = goals.end[goal] = goals.onPath[goal] = 0;
    this.bytes += this.entryBytes;
    if (!settles(entry, need)) this.expand(goal, frame);
    goals.met[goal] = entries.lower[entry] >= need ? 1 : 0;
    return goal;
  }

  expand(goal, frame) {
    const { rules, weights } = this, { state } = frame, entry = goals.entry[goal], player = goals.player[goal], need = goals.need[goal];
    this.clock.visit(state);
    const moves = (frame.moves ??= rules.moves(state)), first = this.likeliestFirst(moves, player);
    let end = first, best = 1 - WIN, total = 0;
    if (this.rules.result(state, player) !== null) throw new Error(ENDING);
    if (entries.work[entry] === 0) {
      this.movesSeen += moves.length;
      entries.work[entry] = 1;
    }
    while (frame.children.length < moves.length) frame.children.push(null), frame.replies.push(null);
    for (let order = 0; order < moves.length; order++) {
      const slot = edges.slot[first + order], history = edges.history[first + order];
      const child = rules.play(state, moves[slot]), replies = rules.moves(child);
      if (replies.length > 0) {
        const same = rules.player(child) === player, bias = this.evaluationBias(rules.evaluate(child)) * (same ? 1 : -1);
        frame.children[slot] = child;
        frame.replies[slot] = replies;
        edges.slot[end] = slot;
        edges.history[end] = history;
        edges.order[end] = order;
        edges.child[end] = NONE;
        edges.proof[end] = (same ? 1 : replies.length) * (1 - bias);
        total += edges.disproof[end] = (same ? replies.length : 1) * (1 + bias);
        for (let at = end++; at > first && precedes(at, at - 1); at--) swap(at, at - 1);
        continue;
      }
      const result = this.rules.result(child, player), score = (result * (WIN - 1)) | 0;
      if (result === null) throw new Error(ENDING);
      if (score >= need) {
        this.nodes += order + 1;
        this.proofs++;
        weights[history] -= (1 + weights[history]) * HISTORY_REWARD;
        entries.lower[entry] = score;
        edges.length = first;
        return;
      }
      best = Math.max(best, score);
    }
    this.nodes += moves.length;
    entries.lower[entry] = Math.max(entries.lower[entry], best, end > first ? 2 - WIN : best);
    entries.upper[entry] = Math.min(entries.upper[entry], end > first ? WIN - 2 : best);
    if (settles(entry, need)) end = first;
    goals.first[goal] = first;
    goals.end[goal] = edges.length = end;
    goals.disproof[goal] = total;
    goals.best[goal] = best;
    frame.expanded = true;
    this.bytes += (end - first) * EDGE_BYTES;
  }

  /** Add edges with only their slot and history, in the order in which to play them, and return the first. */
  likeliestFirst(moves, player) {
    const { weights } = this, places = this.histories[player], first = edges.add(moves.length), { slot: slots, history: histories } = edges;
    for (let slot = 0; slot < moves.length; slot++) {
      const move = moves[slot], name = typeof move === "object" ? this.rules.moveName(move) : move;
      let history = places.get(name), at = first + slot;
      if (history === undefined) places.set(name, (history = weights.push(-0) - 1));
      for (; at > first && weights[histories[at - 1]] > weights[history]; at--) {
        slots[at] = slots[at - 1];
        histories[at] = histories[at - 1];
      }
      slots[at] = slot;
      histories[at] = history;
    }
    return first;
  }

  evaluationBias(evaluation) {
    const value = Math.max(-MAX_NUMBER, Math.min(evaluation, MAX_NUMBER));
    if (Number.isNaN(value)) throw new Error("evaluate() must give a number");
    this.evaluated += Math.abs(value);
    this.evaluations++;
    return (EVALUATION_WEIGHT * value) / (Math.abs(value) + this.evaluated / this.evaluations);
  }

  shrinkTable() {
    do {
      const least = entries.work.slice(0, entries.length).sort()[(entries.length - 1) >> 1];
      if (least === Infinity) this.era++;
      compact(Math.min(least, Number.MAX_VALUE), this.era);
      this.bytes = goals.length * this.entryBytes + edges.length * EDGE_BYTES;
    } while (this.bytes > this.tableBytes / 2);
    this.movesSeen = Infinity;
  }
}

function needAfter(need, samePlayer) {
  need += need > 1 ? 1 : need < 0 ? -1 : 0;
  return samePlayer ? need : 1 - need;
}

/** Return a score as it is seen from one ply earlier. */
function earlier(score) {
  return score - Math.sign(score);
}

module.exports = Prover;
