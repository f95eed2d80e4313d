// Serves a JavaScript game's rules to Python: node game_host.cjs FILE OBJECT OPTIONS_AS_JSON
//
// A request is a line [command, ...arguments]. The answer is a line of "\x01plymark " and {value} or {error, kind}.
// States travel as the JSON of states.cjs, so nothing is remembered between requests but a guest: an object of
// Plymark's own, such as a search, that needs the rules too often for the pipe.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { inspect } = require("node:util");

const { loadModule } = require("../hosting/load_module.cjs");
const { explore, hexDigest, moveSum, randomGames } = require("../enumeration/explore.cjs");
const { takenValues } = require("../hosting/stand_ins.cjs");
const { decode, encode } = require("../hosting/states.cjs");

const OUR_FOLDERS = ["engine", "oracle", "agents", "bench"].map((name) => path.resolve(__dirname, "../..", name) + path.sep);
const REQUIRED = ["start", "moves", "play", "outcome"];
const OPTIONAL = ["player", "text", "parse", "evaluate", "pliesLeft", "key", "draw"];
const MOST_VISITS_PER_CLOCK_CHECK = 32;
const REPORT_MS = 20;
const OUT_OF_TIME = Symbol();

class Fault extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** The user's functions, with the defaults filled in. */
async function loadRules(file, owner, options) {
  const { get, names } = await loadModule(file);
  const control = takenValues().find((name) => /\.(?:value|checked|selected)\w*$/.test(name));
  if (control) throw new Fault("protocol", `${path.basename(file)} reads \`${control}\`, but rules have no page. Give the setting as an option.`);
  const holders = owner ? [`${owner}.`] : ["", ...names.map((name) => `${name}.`)];
  const has = (holder) => (name) => typeof get(holder + name) === "function";
  const holder = holders.find((holder) => REQUIRED.every(has(holder)));
  if (holder === undefined) {
    const missing = REQUIRED.filter((name) => !has(holders[0])(name)).join(", ");
    throw new Fault(
      "protocol",
      `${path.basename(file)} is not a game: ${owner || "it"} has no function ${missing}. A game has start(), ` +
        "player(state), moves(state), play(state, move) and outcome(state).",
    );
  }
  const own = Object.fromEntries([...REQUIRED, ...OPTIONAL].filter(has(holder)).map((n) => [n, get(holder + n)]));
  if (Object.keys(options).length) giveOptions(own, options);
  const text = own.text ?? encode;
  const key = own.key ? (state) => encode(own.key(state)) : (state) => `${own.pliesLeft(state)} ${text(state)}`;
  return {
    player: (state) => state.player,
    evaluate: () => 0,
    ...own,
    text,
    parse: own.text ? own.parse : (json) => parseEither(own, json),
    identity: own.pliesLeft ? key : text,
    sideNames: () => get(`${holder}sideNames`),
    encode,
    allMoves: () => get(`${holder}allMoves`),
    moveName: (move) => (typeof move === "string" ? move : encode(move)),
    /** Return 1, 0 or -1 for `player` once the game is over, or else null. */
    result(state, player) {
      const outcome = this.outcome(state) ?? null;
      if (outcome === null) return null;
      if (outcome !== 0 && outcome !== 1 && outcome !== -1) throw new Error(`outcome() must give 1, 0, -1 or null, not ${outcome}`);
      return this.player(state) === player ? outcome : 0 - outcome;
    },
  };
}

/** Pass the options to start() and parse(). One that start() never reads would be ignored, so it is refused. */
function giveOptions(own, options) {
  const { start, parse } = own, unread = new Set(Object.keys(options));
  const watched = new Proxy({ ...options }, { get: (all, name) => (unread.delete(name), all[name]) });
  call("start()", () => encode(start(watched)));
  for (const name of unread) throw new Fault("protocol", `start(options) does not read the option ${name}. Check its spelling.`);
  own.start = () => start({ ...options });
  own.parse = parse && ((text) => parse(text, { ...options }));
}

/** With no text(), a position prints as JSON, which the game's own parse() need not know. */
function parseEither(own, text) {
  try {
    return decode(text);
  } catch (error) {
    if (!own.parse) throw error;
    return own.parse(text);
  }
}

function call(what, work) {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? error : new Fault("error", thrown(what, error));
  }
}

function thrown(what, error) {
  const places = String(error?.stack).matchAll(/([^\s(]*[\\/][^\n():]+):(\d+)/g);
  const place = [...places].find(([, file]) => !file.startsWith("node:") && !OUR_FOLDERS.some((ours) => file.includes(ours)));
  const where = place ? ` (${path.basename(place[1])}, line ${place[2]})` : "";
  return `${what} threw ${String(error).split("\n")[0].replace(/\.$/, "")}${where}.`;
}

function demand(holds, rule, value) {
  if (!holds) throw new Fault("protocol", `${rule}, not ${inspect(value, { breakLength: Infinity }).slice(0, 60)}.`);
}

/** All that Python's ScriptPosition holds. Python checks the values that survive JSON. */
function describe(rules, state, source) {
  demand(state !== undefined && state !== null && !(state instanceof Promise), `${source} must give a state`, state);
  const ask = (name) => call(`${name}()`, () => rules[name](state));
  const json = call(source, () => encode(state));
  const [moves, outcome, text] = [ask("moves"), ask("outcome") ?? null, ask("text")];
  demand(Array.isArray(moves), "moves() must give an array", moves);
  demand(typeof text === "string", "text() must give a string", text);
  demand(outcome === null || Number.isInteger(outcome), "outcome() must give 1, 0, -1 or null", outcome);
  const value = moves.length ? ask("evaluate") : 0;
  demand(typeof value === "number" && !Number.isNaN(value), "evaluate() must give a number", value);
  const left = rules.pliesLeft ? ask("pliesLeft") : null;
  demand(!rules.pliesLeft || Number.isInteger(left), "pliesLeft() must give a whole number", left);
  const key = hexDigest(rules.identity === rules.text ? text : call("key()", () => rules.identity(state)));
  const finite = Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE));
  return [json, text, key, ask("player") ?? null, left, moves.map(rules.moveName), outcome, finite, moveSum(rules, moves)];
}

/** Python keeps what it is told, so only here can a play() be caught that is unsteady or changes its state. */
function children(rules, json, slots) {
  let state = decode(json);
  const moves = call("moves()", () => rules.moves(state));
  return (slots ?? [...moves.keys()]).map((slot) =>
    attempt(() => {
      const source = `play(state, ${JSON.stringify(rules.moveName(moves[slot]))})`;
      const child = call(source, () => rules.play(state, moves[slot]));
      if (encode(state) !== json) {
        state = decode(json);
        throw new Fault("mutation", "play() changed the state that it was given. Change a copy instead.");
      }
      const described = describe(rules, child, source);
      if (call(source, () => encode(rules.play(state, moves[slot]))) !== described[0]) {
        throw new Fault("repeatability", `${source} gave two different states. The rules must not use random numbers or outside state.`);
      }
      return described;
    }),
  );
}

/** What draw() gives, as JSON data and with each cell's move by its name. Python checks the rest. */
function drawn(rules, state) {
  const each = (list, change) => (Array.isArray(list) || ArrayBuffer.isView(list) ? Array.from(list, change) : list);
  const hasMove = (cell) => Array.isArray(cell) && cell.length === 2 && (cell[1] ?? null) !== null;
  const named = (cell) => (hasMove(cell) ? [cell[0], rules.moveName(cell[1])] : cell);
  const board = each(rules.draw(state), (row) => each(row, named)) ?? null;
  return JSON.parse(JSON.stringify(board, (_, value) => (typeof value === "bigint" ? String(value) : value)));
}

function attempt(work) {
  try {
    return { value: work() };
  } catch (error) {
    return error instanceof Fault ? { error: error.message, kind: error.kind } : { error: thrown("The rules", error) };
  }
}

/** A search tells its clock of each state. The clock ends it in time, and shows Python that the work goes on. */
class Clock {
  constructor(state, ms) {
    this.latest = state;
    this.now = this.reported = performance.now();
    this.until = this.now + ms;
    this.stride = this.visitsLeft = 1;
  }

  visit(state) {
    this.latest = state;
    if (--this.visitsLeft > 0) return;
    // Reading the clock costs as much as quick rules do, so it is read at every visit only under slow ones.
    const before = this.now;
    this.now = performance.now();
    this.visitsLeft = this.stride = this.now - before > 1 ? 1 : Math.min(2 * this.stride, MOST_VISITS_PER_CLOCK_CHECK);
    if (this.now >= this.until) throw OUT_OF_TIME;
    if (this.now < this.reported + REPORT_MS) return;
    this.reported = this.now;
    send({ done: 0 });
  }
}

/** Return the result of a search, or null if its time ran out. */
function searching(rules, clock, work) {
  try {
    return work();
  } catch (error) {
    if (error === OUT_OF_TIME) return null;
    const near = attempt(() => JSON.stringify(rules.text(clock.latest).slice(0, 200))).value;
    throw new Fault("error", `${thrown("they", error)} Look at the position ${near} and its moves.`);
  }
}

let guest = null;

function answer(rules, [command, ...given]) {
  const commands = {
    has: (name) => rules[name] !== undefined,
    allMoves() {
      const all = rules.allMoves() ?? null;
      return Array.isArray(all) ? all.map(rules.moveName) : all === null ? null : typeof all;
    },
    start: () => describe(rules, call("start()", rules.start), "start()"),
    parse: (text) => describe(rules, call("parse()", () => rules.parse(text)), "parse()"),
    sideNames: () => attempt(rules.sideNames).value ?? null,
    play: (json, slots) => children(rules, json, slots),
    draw: (json) => call("draw()", () => drawn(rules, decode(json))),
    digest: hexDigest,
    invite(file, json, options) {
      const state = decode(json);
      guest = new (require(file))(rules, state, new Clock(state, Infinity), options);
      return null;
    },
    search: (method, ...rest) => searching(rules, guest.clock, () => guest[method](...rest)),
    run(file, json, ms, rest) {
      const search = require(file), state = decode(json), clock = new Clock(state, ms);
      return searching(rules, clock, () => search(rules, state, clock, ...rest));
    },
    dismiss: () => (guest = null),
    sample: (count, plies) => randomGames(rules, count, plies, () => send({ done: 0 })),
    explore: (limit, mostMoves, folder, seconds) => explore(rules, { limit, mostMoves, folder, seconds }, (done) => send({ done })),
  };
  return attempt(() => commands[command](...given));
}

function send(reply) {
  const bytes = Buffer.from(`\x01plymark ${JSON.stringify(reply)}\n`);
  try {
    for (let at = 0; at < bytes.length; ) at += fs.writeSync(1, bytes, at);
  } catch {
    process.exit(1); // Python has gone.
  }
}

async function main([file, owner, options]) {
  // What the rules print goes to standard error, and at once: Python may end this process after any answer.
  process.stderr._handle?.setBlocking?.(true);
  Object.defineProperty(process, "stdout", { value: process.stderr });
  globalThis.console = new console.Console(process.stderr);
  let respond;
  try {
    const rules = await loadRules(file, owner, JSON.parse(options));
    attempt(() => encode(rules.start())); // Teaches states.cjs the classes that states are made of.
    respond = (request) => answer(rules, request);
  } catch (error) {
    const message = error instanceof Fault ? error.message : thrown(`Loading ${path.basename(file)}`, error);
    respond = () => ({ error: message });
  }
  send({ ready: true });
  // Python waits for each answer, so a chunk never holds parts of two requests. `readline` is slower.
  let request = "";
  process.stdin.on("end", () => process.exit(0)).on("data", (chunk) => {
    request += chunk.toString("latin1");
    if (!request.endsWith("\n")) return;
    send(respond(JSON.parse(request)));
    request = "";
  });
}

main(process.argv.slice(2));
