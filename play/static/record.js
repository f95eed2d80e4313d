// The game so far, who plays it, and the score. It is plain data, so that it outlives a reload.

import { shortLabel } from "./words.js";

const STORE = "plymark";

export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

export class Record {
  /** A `scene` for each position. All but the first also have the `move` that led there, and an agent's `reply`. */
  steps = [];
  /** The step that is shown. */
  cursor = 0;
  /** An agent's label, or null for a friend. */
  opponent = null;
  /** The person's side, against an agent. */
  side = 0;
  overlay = false;
  flat = false;
  /** Tells an agent that a new game has begun. */
  round = 0;
  /** The `result` of each earlier game. */
  results = [];
  #setup;

  constructor(setup) {
    this.#setup = setup;
    this.opponent = setup.opponent;
    this.open(setup.opening);
    try {
      const { run, record } = JSON.parse(sessionStorage.getItem(STORE));
      if (run === setup.run) Object.assign(this, record);
    } catch {
      // Nothing is stored, or the browser allows no storage.
    }
  }

  save() {
    try {
      sessionStorage.setItem(STORE, JSON.stringify({ run: this.#setup.run, record: this }));
    } catch {
      // The game goes on without it.
    }
  }

  get scene() {
    return this.steps[this.cursor].scene;
  }

  get atEnd() {
    return this.cursor === this.steps.length - 1;
  }

  /** Whether moves were made, and ended the game. */
  get finished() {
    return this.steps.length > 1 && this.steps.at(-1).scene.over;
  }

  isAgent(side) {
    return this.opponent !== null && side !== this.side;
  }

  sideName(side) {
    return this.#setup.sides[side];
  }

  name(side) {
    if (this.opponent === null) return this.sideName(side);
    return this.isAgent(side) ? shortLabel(this.opponent) : "You";
  }

  /** Who made the move of a step, whoever has that side now. */
  mover(index) {
    const { reply } = this.steps[index];
    if (reply) return shortLabel(reply.agent);
    return this.opponent === null ? this.sideName(this.sideOf(index)) : "You";
  }

  sideOf(index) {
    return this.steps[index - 1].scene.player;
  }

  /** The number of a step's move: by the game's own clock, where it has one. */
  number(index) {
    const { cap } = this.#setup;
    return cap === null ? index : cap - this.steps[index].scene.pliesLeft;
  }

  /** The wins of each side, then the draws, against this opponent. */
  get score() {
    const results = [...this.results, this.#result].filter((result) => result?.opponent === this.opponent);
    const count = (winner) => results.filter((result) => result.winner === winner).length;
    return [count(this.#seat(0)), count(this.#seat(1)), count(null)];
  }

  /** The step that undo returns to: the last in which a person was to move. -1 if there is none. */
  get undoTo() {
    return this.steps.slice(0, this.cursor).findLastIndex(({ scene }) => !this.isAgent(scene.player));
  }

  begin(scene) {
    if (this.#result) this.results.push(this.#result);
    Object.assign(this, { steps: [{ scene }], cursor: 0, round: randomSeed() });
  }

  /** Begin with the person to move. */
  open(scene) {
    this.begin(scene);
    this.side = scene.player;
  }

  /** Drop what follows a step. */
  cut(index) {
    this.steps.length = index + 1;
    this.cursor = index;
  }

  add(step) {
    this.cut(this.cursor);
    this.cursor = this.steps.push(step) - 1;
  }

  /** New players take over a game in progress. One that is over, or that no person has moved in, begins again. */
  seat(opponent, side) {
    if (this.finished || !this.#personMoved) this.begin(this.steps[0].scene);
    Object.assign(this, { opponent, side, cursor: this.steps.length - 1 });
  }

  get #personMoved() {
    return this.steps.slice(1).some((step) => !step.reply);
  }

  /** Null unless the game counts towards the score. */
  get #result() {
    if (!this.finished || !this.#personMoved) return null;
    const { winner } = this.steps.at(-1).scene;
    return { opponent: this.opponent, winner: winner === null ? null : this.#seat(winner) };
  }

  /** Against an agent the score follows the person, 0, and not the side. */
  #seat(side) {
    return this.opponent === null ? side : Number(this.isAgent(side));
  }
}
