// The flow of play: whose turn it is, and what is being waited for.

import { ask, Errand } from "./api.js";
import { Oracle } from "./oracle.js";
import { randomSeed, Record } from "./record.js";

const FAILURES = { illegal: "gave an illegal move", timeout: "ran out of time", crash: "crashed" };

export class Session {
  oracle = new Oracle();
  /** `person`, `moving`, `starting`, `thinking`, `stuck`, `looking` or `over`. */
  phase = "person";
  /** Something that went wrong: its `title` and `detail`. */
  trouble = null;
  #reviewedEnd = null;
  #turn = new Errand();
  #study = new Errand();
  #warming = new Errand();
  #setup;
  #page;

  /** The page has `draw(scene, before)`, which resolves when the pieces rest, and `update()`. */
  constructor(setup, page) {
    this.record = new Record(setup);
    this.#setup = setup;
    this.#page = page;
  }

  get awaitsAgent() {
    return this.phase === "thinking" || this.phase === "starting";
  }

  /** Whether the oracle has been through the whole of this game. */
  get reviewed() {
    return this.#reviewedEnd === this.record.steps.at(-1);
  }

  /** Show the record as it stands, and go on from there. */
  resume(before) {
    const { record } = this;
    const { over, player } = record.scene;
    const agentsTurn = !over && record.isAgent(player);
    this.#turn.cancel();
    this.trouble = null;
    this.phase = over ? "over" : !agentsTurn ? "person" : record.atEnd ? "thinking" : "looking";
    const rested = this.#page.draw(record.scene, before);
    if (this.phase === "thinking") this.#take((signal) => this.#agentMoves(rested, signal));
    this.#consult();
  }

  warmUp() {
    const agent = this.record.opponent;
    // A failure will be told when its move is due.
    if (agent !== null) this.#warming.run((signal) => ask("warm", { agent }, signal), () => {});
  }

  play(move) {
    const { scene } = this.record;
    if (this.phase !== "person" || !scene.moves.includes(move)) return;
    this.#enter("moving");
    this.#take(async (signal) => {
      this.record.add({ move, scene: await ask("move", { position: scene.text, move }, signal) });
      this.resume(scene);
    });
  }

  undo() {
    if (this.record.undoTo < 0) return;
    this.record.cut(this.record.undoTo);
    this.resume();
  }

  /** Show an earlier or later step. A move made there replaces those that followed. */
  look(index) {
    const { record } = this;
    if (!record.steps[index]) return;
    const before = index === record.cursor + 1 ? record.scene : undefined;
    record.cursor = index;
    this.resume(before);
  }

  begin(scene = this.#setup.start) {
    this.record.begin(scene);
    this.resume();
  }

  /** Resolves to why the text is no position, or to nothing. */
  async open(position) {
    const answer = await ask("open", { position }).catch((error) => ({ refusal: error.message }));
    if (answer.refusal) return answer.refusal;
    this.record.open(answer);
    this.resume();
  }

  seat(opponent, side) {
    this.record.seat(opponent, side);
    this.warmUp();
    this.resume();
  }

  showValues(on) {
    this.record.overlay = on;
    this.#consult();
  }

  async #agentMoves(rested, signal) {
    const { scene: before, opponent: agent, round } = this.record;
    const question = { position: before.text, agent, round, seed: randomSeed() };
    const waiting = ({ starting }) => this.#enter(starting ? "starting" : "thinking");
    const { scene, move, ...reply } = await ask("reply", question, signal, waiting);
    await rested;
    signal.throwIfAborted();
    if (!scene) return this.#stop(`${this.record.name(before.player)} ${FAILURES[reply.status]}`, reply.detail);
    this.record.add({ move, scene, reply: { ...reply, agent } });
    this.resume(before);
  }

  /** The oracle is not asked while an agent thinks, so as not to slow it. */
  #consult() {
    const { record, oracle } = this;
    const learnt = () => this.#page.update();
    const wanted = record.overlay && !record.scene.over && !this.awaitsAgent;
    learnt();
    const study = async (signal) => {
      if (wanted) await oracle.solve(record.scene, signal).then(learnt);
      if (!record.finished || this.reviewed) return;
      await oracle.review(record.steps, signal, learnt);
      const { exact, after } = oracle.turningPoint(record.steps);
      if (exact) await oracle.solve(record.steps[after].scene, signal);
      signal.throwIfAborted();
      this.#reviewedEnd = record.steps.at(-1);
      learnt();
    };
    this.#study.run(study, (error) => {
      this.trouble ??= { title: "The oracle did not answer", detail: error.message };
      learnt();
    });
  }

  #take(task) {
    this.#turn.run(task, (error) => this.#stop("The move was not made", error.message));
  }

  #stop(title, detail) {
    this.trouble = { title, detail };
    this.phase = this.record.isAgent(this.record.scene.player) ? "stuck" : "person";
    this.#consult();
  }

  #enter(phase) {
    this.phase = phase;
    this.#page.update();
  }
}
