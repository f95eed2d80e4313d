// Finds a JavaScript bot, then calls and times it. kinds/hosts.py is the other end, and describes the messages.
// It runs in Node and in a page, so all that differs between them comes from the host.
"use strict";

const { isClass } = require("../../../engine/hosting/exported.cjs");
const { drewRandom, replaceRandom } = require("../../../engine/hosting/random.cjs");
const { revive } = require("../../../engine/hosting/states.cjs");
const { optionsForBot } = require("./watch.cjs");

// Taken now: a user's script may declare a class of the same name.
const { Map } = globalThis;
const FRAMES_SHOWN = 12;
const MOST_NOTES = 16;
const LONGEST_NOTE_CHARS = 8000;
const BATCH_NAMES = ["choose_batch", "chooseBatch"];
const seed = replaceRandom();
const rng = Math.random;
let host;

/** Our own refusal of a bot: a message with no stack. */
class Refusal extends Error {}

/** The bot's `choose`, `chooseBatch` and `reset`, of those that it has. */
function findBot({ get, names, workerBot }, { name, options }) {
  const fallback = get("default");
  // `export default function choose` and `module.exports = choose` leave only the function's own name.
  const unnamed = typeof fallback === "function" && (!name || name === "choose" || fallback.name === name);
  const batchIn = (get) => BATCH_NAMES.map(get).find((each) => typeof each === "function");
  const beside = (other) => get(name.replace(/[^.]*$/, other));
  const resetOf = (bot) => [bot.reset, beside("reset")].find((reset) => typeof reset === "function" && !reset.length);
  const isBatch = BATCH_NAMES.includes(name.split(".").at(-1));
  const chooseBatch = isBatch ? get(name) : !name || name === "choose" ? batchIn(get) : undefined;
  let bot = isBatch ? undefined : (get(name || "choose") ?? (unnamed ? fallback : undefined));
  if (bot === undefined && typeof chooseBatch === "function") return { chooseBatch, reset: resetOf(chooseBatch) };
  if (workerBot && (name === "onmessage" || (!name && bot === undefined))) return { choose: workerBot, isWorker: true };
  if (bot === undefined) {
    throw new Refusal(`Its file has no function '${name || "choose"}'. It has: ${names.join(", ") || "none"}.`);
  }
  if (isClass(bot)) bot = new bot(optionsForBot(options, host.exit));
  const method = (key) => (typeof bot?.[key] === "function" ? bot[key].bind(bot) : undefined);
  if (method("choose") || batchIn(method)) return { choose: method("choose"), chooseBatch: batchIn(method), reset: method("reset") };
  if (typeof bot !== "function") {
    throw new Refusal(`A bot is a function, or a class or object with a \`choose\` method, not ${shown(bot)}.`);
  }
  return { choose: bot, chooseBatch, reset: resetOf(bot) };
}

/** The answers of `chooseBatch`, which may be a promise. */
async function batchAnswers(chooseBatch, positions, context) {
  const count = positions.length;
  const returned = await chooseBatch(positions, context);
  if (Array.isArray(returned) && returned.length === count) return Array.from(returned);
  throw new Refusal(`choose_batch must return an array with an answer for each position, not ${shown(returned)}.`);
}

function shown(value) {
  return host.shown(value).slice(0, 100);
}

/** JSON has no infinities. */
function numberText(value) {
  return typeof value === "number" || typeof value === "bigint" ? String(value) : "NaN";
}

function isArray(value) {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function byMove(numbers) {
  const entries = numbers instanceof Map ? [...numbers] : Object.entries(numbers);
  return Object.fromEntries(entries.map(([key, value]) => [key, numberText(value)]));
}

function flat(numbers) {
  return isArray(numbers) ? Array.from(numbers).flatMap(flat) : [numberText(numbers)];
}

/** A number, or else a text. Plymark cuts it to its stored size only after hiding the secrets in it. */
function note(value) {
  if (typeof value === "boolean" || (typeof value === "number" && Math.abs(value) < 2 ** 53)) return Number(value);
  const text = typeof value === "string" ? value : host.shown(value);
  return text.length > 2 * LONGEST_NOTE_CHARS ? `${text.slice(0, LONGEST_NOTE_CHARS)}…${text.slice(-LONGEST_NOTE_CHARS)}` : text;
}

function fieldsOf(returned) {
  const isRich = Object(returned) === returned && ("move" in returned || returned.policy != null);
  const { move, scores, policy, value, nodes, depth, ...others } = isRich ? returned : { move: returned };
  const noted = Object.entries(others).filter(([, each]) => each != null).slice(0, MOST_NOTES);
  const notes = noted.length ? Object.fromEntries(noted.map(([key, each]) => [key, note(each)])) : undefined;
  if (typeof move !== "string" && (move != null || policy == null)) {
    const wrong = `It returned ${shown(move)} (${typeof move}), but a move is text, one of position.moves.`;
    return { move: shown(move), wrong, notes };
  }
  const fields = move == null ? { by_policy: true } : { move: move.slice(0, 10000) };
  // An array's indices are no moves, even where moves are digits.
  if (scores != null) fields.scores = isArray(scores) ? "NaN" : byMove(scores);
  if (policy != null) fields.policy = isArray(policy) ? flat(policy) : byMove(policy);
  if (value != null) fields.value = flat(value).join();
  if (nodes != null) fields.nodes = numberText(nodes);
  if (depth != null) fields.depth = numberText(depth);
  return { ...fields, notes };
}

/** Print where in the bot it happened, and give the cause in a line. */
function report(error) {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof Error)) return `It threw ${shown(error)}.`;
  const cause = `${error.name}: ${error.message}`;
  const lines = String(error.stack).replace(cause, "").split("\n");
  const place = lines.filter((line) => line.trim() && !host.isOurs(line)).slice(0, FRAMES_SHOWN);
  host.print(`\n${place.map((line) => line.slice(0, 200)).join("\n")}\n`);
  return cause.slice(0, 500);
}

async function timed(call, fieldsOf) {
  const stop = host.startStopwatch();
  try {
    let returned = call();
    if (typeof returned?.then === "function") returned = await host.settle(returned);
    return { ...stop(), ...fieldsOf(returned) };
  } catch (error) {
    return { ...stop(), error: report(error), unreachable: error?.name === "ConnectionError" };
  }
}

/**
 * Load the bot and answer requests until there are no more. The host has these functions:
 *
 *     load()                  gives what `findExports` does, and `workerBot` if the file listens for messages
 *     receive(), send(n, m)   carry the messages
 *     print(text), exit(text) write error output, and the second then ends the process
 *     shown(value)            gives a short text for any value
 *     isOurs(line)            tells whether a line of a stack is about Plymark's code
 *     startStopwatch()        gives a function that returns `{ ms }`
 *     settle(promise)         gives the bot's answer, or throws what kept it from coming
 *     pause()                 lets the bot's own timers and callbacks run
 *     after(ms)               gives a promise that settles then; only a host whose calls may overlap has it
 */
async function serve(setup, itsHost) {
  host = itsHost;
  let bot;
  try {
    bot = findBot(await host.load(), setup);
  } catch (error) {
    return host.send(0, { error: report(error) });
  }
  const { chooseBatch } = bot;
  const { send, pause } = host;
  const concurrent = Boolean(host.after) && !bot.isWorker;
  send(0, { resets: bot.reset !== undefined, batches: Boolean(chooseBatch), takes_line: true, concurrent });
  const choose = bot.choose ?? (async (position, context) => (await batchAnswers(chooseBatch, [position], context))[0]);
  // A game's own field named `line` comes first.
  const positionOf = ([fields, , legal, line]) => Object.assign(revive(fields), { moves: [...legal] }, "line" in fields || { line });

  /** A reset if one is due, then a timed call. */
  async function call(number, reset, digits, ask, fieldsOf) {
    drewRandom();
    if (reset) {
      seed([...digits].reverse().join(""));
      const answer = await timed(() => bot.reset(), () => ({}));
      if (answer.error) return answer;
      send(number, answer);
    }
    const context = { rng, options: optionsForBot(setup.options, host.exit) };
    seed(digits);
    return { ...(await timed(() => ask(context), fieldsOf)), drew_random: drewRandom() };
  }

  /** Answer requests one after another. The other lanes take theirs from the same iterator. */
  async function lane(number, waiting) {
    for (const [at, request] of waiting) {
      const answer = call(number, false, request[1], (context) => choose(positionOf(request), context), fieldsOf);
      const late = host.after(setup.ms).then(() => ({ ms: setup.ms + 1 }));
      send(number, { at, ...(await Promise.race([answer, late])) });
    }
  }

  for (let burst; (burst = await host.receive()); ) {
    let [number, reset, requests, batchSeed, concurrency] = burst;
    if (concurrency) {
      const waiting = requests.entries();
      await Promise.all(Array.from({ length: concurrency }, () => lane(number, waiting)));
      continue;
    }
    if (batchSeed) {
      const positions = requests.map(positionOf);
      const ask = (context) => batchAnswers(chooseBatch, positions, context);
      const { each = [], ...answer } = await call(number, reset, batchSeed, ask, (all) => ({ each: all.map(fieldsOf) }));
      send(number, answer);
      for (const fields of each) send(number, { ...fields, drew_random: answer.drew_random });
      await pause();
      continue;
    }
    for (const request of requests) {
      const [position, [, digits, legal]] = [positionOf(request), request];
      const answer = await call(number, reset, digits, (context) => choose(position, context), fieldsOf);
      send(number++, answer);
      await pause();
      if (answer.wrong || !(answer.by_policy || legal.includes(answer.move)) || answer.ms > setup.ms) break;
    }
  }
}

module.exports = { serve };
