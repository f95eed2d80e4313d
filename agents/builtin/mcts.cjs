// A port of `_Search` in mcts.py. The tests require the same moves and scores from both.
"use strict";

const LONGEST_ROLLOUT_PLIES = 1000;

/** Continue Python's `random.Random`, a Mersenne Twister, from the state after seeding. Gives its `_randbelow`. */
function twister(seeded) {
  const words = Int32Array.from(seeded);
  let at = 0;
  return function below(count) {
    for (;;) {
      const joined = (words[at] & 0x80000000) | (words[(at + 1) % 624] & 0x7fffffff);
      let bits = (words[at] = words[(at + 397) % 624] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0));
      at = (at + 1) % 624;
      bits ^= bits >>> 11;
      bits ^= (bits << 7) & 0x9d2c5680;
      bits ^= (bits << 15) & 0xefc60000;
      bits = (bits ^ (bits >>> 18)) >>> Math.clz32(count);
      if (bits < count) return bits;
    }
  };
}

const newNode = (slot, move, player, state) => ({ slot, move, player, state, visits: 0, total: 0, proved: null, children: null });

function descend(rules, below, node, uctC) {
  const path = [node];
  while (node.visits) {
    if (!node.children) {
      const player = rules.player(node.state);
      const children = (node.children = rules.moves(node.state).map((move, slot) => newNode(slot, move, player, null)));
      for (let at = children.length - 1; at > 0; at--) {
        const other = below(at + 1);
        [children[at], children[other]] = [children[other], children[at]];
      }
    }
    if (!node.children.length) break;
    const parent = node;
    node = select(node.children, Math.log(node.visits), uctC);
    if (!node.visits) node.state = rules.play(parent.state, node.move);
    path.push(node);
  }
  return path;
}

function rollout(rules, clock, below, state, player) {
  for (let plies = 0; plies < LONGEST_ROLLOUT_PLIES; plies++) {
    clock.visit(state);
    const legal = rules.moves(state);
    if (!legal.length) break;
    state = rules.play(state, legal[below(legal.length)]);
  }
  return rules.result(state, player) ?? 0;
}

function select(children, logVisits, uctC) {
  let best = children[0], highest = -Infinity;
  for (const child of children) {
    if (!child.visits) return child;
    const bound = child.proved ?? child.total / child.visits + uctC * Math.sqrt(logVisits / child.visits);
    if (bound > highest) [best, highest] = [child, bound];
  }
  return best;
}

function prove(node) {
  const results = node.children.map((child) => child.proved).filter((result) => result !== null);
  if (!results.includes(1) && results.length < node.children.length) return;
  node.proved = node.children[0].player === node.player ? Math.max(...results) : -Math.max(...results);
}

module.exports = (rules, state, clock, seeded, simulations, rollouts, uctC) => {
  const root = newNode(0, null, rules.player(state), state), below = twister(seeded);
  while (root.visits < simulations && root.proved === null) {
    const path = descend(rules, below, root, uctC), leaf = path.at(-1);
    clock.visit(leaf.state);
    leaf.proved = rules.result(leaf.state, leaf.player);
    let sum = 0;
    for (let count = 0; count < rollouts; count++) sum += leaf.proved ?? rollout(rules, clock, below, leaf.state, leaf.player);
    for (const node of path.reverse()) {
      node.visits++;
      node.total += (node.player === leaf.player ? sum : -sum) / rollouts;
      if (leaf.proved !== null && node.children?.length) prove(node);
    }
  }
  return root.children.map(({ slot, visits, total, proved }) => [slot, visits, total, proved]);
};
