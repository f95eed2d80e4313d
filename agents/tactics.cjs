// A port of `wins_at_once` and `loses_at_once` in tactics.py. It gives both answers for each move.
"use strict";

module.exports = (rules, root, clock) => {
  function winsByForce(player, state, plies) {
    clock.visit(state);
    const result = rules.result(state, player);
    if (result !== null || !plies) return result === 1;
    const wins = (move) => winsByForce(player, rules.play(state, move), plies - 1);
    return rules.player(state) === player ? rules.moves(state).some(wins) : rules.moves(state).every(wins);
  }
  const player = rules.player(root), children = rules.moves(root).map((move) => rules.play(root, move));
  return [children.map((child) => winsByForce(player, child, 0)), children.map((child) => winsByForce(1 - player, child, 1))];
};
