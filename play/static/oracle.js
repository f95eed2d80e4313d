// What the oracle has said so far, and what follows from it about a game.

import { ask } from "./api.js";

const WORTH = { win: 1, draw: 0, loss: -1, unknown: null };
const VALUES = ["loss", "draw", "win"];

export class Oracle {
  /** Why there is no oracle, where the server has said so. */
  unavailable = "";
  #solutions = new Map();
  #verdicts = new Map();

  get hasAnswered() {
    return this.#solutions.size > 0;
  }

  /** The `value` and `plies` of a position, and a Map of its `moves`; undefined until it is solved. */
  solution(scene) {
    return this.#solutions.get(scene.text);
  }

  async solve(scene, signal) {
    if (this.solution(scene)) return;
    const answer = await ask("values", { position: scene.text, moves: true }, signal);
    const moves = answer.moves ?? scene.moves.map((move) => [move, { value: "unknown" }]);
    this.#solutions.set(scene.text, { ...answer, moves: new Map(moves) });
  }

  /** Finds the value of each position, the last first, and calls `learnt` after each. */
  async review(steps, signal, learnt) {
    this.unavailable = "";
    for (let index = steps.length - 2; index >= 0 && !this.unavailable; index--) {
      const { text } = steps[index].scene;
      if (this.worth(steps, index) !== null || this.#verdicts.has(text)) continue;
      const verdict = await ask("values", { position: text, moves: false }, signal);
      if (verdict.unavailable) this.unavailable = verdict.unavailable;
      else this.#verdicts.set(text, verdict);
      learnt();
    }
  }

  /** A step's value for side 0: 1, 0 or -1, or null where it is not known. */
  worth(steps, index) {
    const { scene, move } = steps[index];
    if (scene.over) return scene.winner === null ? 0 : 1 - 2 * scene.winner;
    const before = steps[index - 1]?.scene;
    return (
      forFirst(this.solution(scene), scene) ??
      forFirst(this.#verdicts.get(scene.text), scene) ??
      forFirst(before && this.solution(before)?.moves.get(move), before)
    );
  }

  /** If the value is proved to differ between two steps: the `side` that lost by it, and `from` what `to` what. */
  slip(steps, earlier, later) {
    const [before, after] = [this.worth(steps, earlier), this.worth(steps, later)];
    if (before === null || after === null || before === after) return null;
    const side = before > after ? 0 : 1;
    const [from, to] = [before, after].map((worth) => VALUES[1 + worth * (1 - 2 * side)]);
    return { side, from, to };
  }

  /**
   * What decided a finished game. From step `since` on, every known value is the result, and `sure` says
   * that none is unknown. If step `after` is proved to have had another value, `slip` tells the change.
   */
  turningPoint(steps) {
    const worths = steps.map((_, index) => this.worth(steps, index));
    const after = worths.findLastIndex((worth) => worth !== null && worth !== worths.at(-1));
    const since = worths.indexOf(worths.at(-1), after + 1);
    const slip = after < 0 ? null : this.slip(steps, after, since);
    return { after, since, slip, exact: after >= 0 && since === after + 1, sure: !worths.includes(null, since) };
  }
}

function forFirst(verdict, scene) {
  const worth = WORTH[verdict?.value] ?? null;
  return worth && worth * (1 - 2 * scene.player);
}

/** The moves that keep the value, of those the quickest to win or the slowest to lose. */
export function bestMoves({ value, plies, moves }) {
  const optimal = [...moves].filter(([, verdict]) => value !== "unknown" && verdict.value === value);
  const best = optimal.filter(([, verdict]) => verdict.plies === plies);
  return (best.length ? best : optimal).map(([move]) => move);
}
