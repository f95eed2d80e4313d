// A page's script: an object of rules, numbers for moves, a move cap, and a state that JSON cannot hold.
class Token {
  constructor(room) {
    this.room = room;
  }

  through(door) {
    return new Token((this.room * 7n + BigInt(door * door)) % 23n);
  }
}

const Rooms = {
  start: () => ({ token: new Token(0n), turn: Int8Array.of(0), left: 6, doors: new Set([1, 2, 3]) }),
  player: (state) => state.turn[0],
  moves(state) {
    return this.outcome(state) === null ? [...state.doors] : [];
  },
  play(state, door) {
    const turn = Int8Array.of(door === 3 ? state.turn[0] : 1 - state.turn[0]);
    return { ...state, token: state.token.through(door), turn, left: state.left - 1 };
  },
  outcome: (state) => (state.token.room > 19n ? Number(state.token.room - 21n) : state.left ? null : 0),
  evaluate: (state) => Number(state.token.room) / 7 - 1,
  pliesLeft: (state) => state.left,
  key: (state) => [state.token.room, state.turn[0]],
  text: (state) => `${state.token.room} ${state.turn[0]} ${state.left}`,
};
console.log("Rooms is ready");
