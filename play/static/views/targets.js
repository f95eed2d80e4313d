// The places on a board that make moves: one stop for Tab, and arrow keys among them.

import { longVerdict } from "../words.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export class Targets {
  #rows;
  #steps;
  #play;
  #scattered;
  #row = 0;
  #column = 0;

  /**
   * `rows` holds elements with `data-move`, as the arrow keys find them; one element may fill several places.
   * `steps` adds keys, each with the rows and columns that it goes. `duplicates` repeat the moves of others.
   * With `scattered`, the targets are one row in reading order, and up and down go by where they lie on the screen.
   */
  constructor(rows, play, { row = 0, column = 0, steps = {}, duplicates = [], scattered = false } = {}) {
    [this.#rows, this.#steps, this.#play] = [rows, { ...ARROWS, ...steps }, play];
    this.#scattered = scattered;
    this.all = [...new Set([...rows.flat(), ...duplicates])];
    for (const target of this.all) {
      target.setAttribute("role", "button");
      target.classList.add("target");
      target.addEventListener("click", (event) => {
        // The second click of a double click would play the next turn as well.
        if (event.detail > 1) return;
        this.#select(target);
        play(target.dataset.move);
      });
    }
    this.#go(row, column);
  }

  focus() {
    this.#current?.focus({ focusVisible: true });
  }

  key(event) {
    const step = this.#steps[event.key];
    const inside = this.all.includes(event.target);
    if (step) {
      // From elsewhere, a key only brings the focus to the board.
      if (inside) {
        this.#select(event.target);
        if (this.#scattered && step[0]) this.#go(0, this.#nearest(step[0]));
        else this.#go(this.#row + step[0], this.#column + step[1]);
      }
      this.focus();
    } else if (inside && ["Enter", " "].includes(event.key)) {
      if (!event.repeat) this.#play(event.target.dataset.move);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** Show what can be played, on the screen and to a screen reader. `describe` names a target. */
  mark(scene, { active, verdicts, played }, describe) {
    for (const target of this.all) {
      const { move } = target.dataset;
      const [legal, verdict] = [scene.moves.includes(move), verdicts?.get(move)];
      target.classList.toggle("legal", legal);
      target.classList.toggle("played", move === played);
      target.setAttribute("aria-disabled", !(active && legal));
      target.setAttribute("aria-label", describe(target) + (verdict ? `: ${longVerdict(verdict)}` : ""));
      target.dataset.value = verdict?.value ?? "";
    }
  }

  get #current() {
    return this.#rows[this.#row][this.#column];
  }

  /** The place of the nearest target below (1) or above (-1), favouring the same column; -1 if there is none. */
  #nearest(direction) {
    const from = this.#current.getBoundingClientRect();
    const distances = this.#rows[0].map((target) => {
      const to = target.getBoundingClientRect();
      const along = direction * (to.top - from.top);
      const across = Math.abs(to.left + to.right - from.left - from.right) / 2;
      return along > Math.min(from.height, to.height) / 2 ? along + 3 * across : Infinity;
    });
    const least = Math.min(...distances);
    return least === Infinity ? -1 : distances.indexOf(least);
  }

  #select({ dataset }) {
    const target = this.all.find((each) => each.dataset.move === dataset.move);
    if (target === this.#current) return;
    const row = this.#rows.findLastIndex((targets) => targets.includes(target));
    this.#go(row, this.#rows[row].indexOf(target));
  }

  #go(row, column) {
    if (!this.#rows[row]?.[column]) return;
    [this.#row, this.#column] = [row, column];
    for (const target of this.all) target.tabIndex = target === this.#current ? 0 : -1;
  }
}
