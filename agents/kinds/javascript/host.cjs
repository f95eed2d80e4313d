// The process that a JavaScript bot runs in. kinds/hosts.py is the other end, and describes the messages.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const util = require("node:util");

const { revive } = require("../../../engine/hosting/states.cjs");
const { deliver, isClass, loadModule } = require("../../../engine/hosting/load_module.cjs");
const page = require("../../../engine/hosting/page.cjs");
const { drewRandom, replaceRandom } = require("../../../engine/hosting/random.cjs");
const { startStopwatch } = require("./stalls.cjs");
const { optionsForBot } = require("./watch.cjs");

// Taken now: a page's script may declare globals of the same names.
const { process, setImmediate } = globalThis;
const FRAMES_SHOWN = 12;
const BATCH_NAMES = ["choose_batch", "chooseBatch"];
const OUR_FOLDERS = [__dirname + path.sep, path.join(__dirname, "../../../engine/")];

/** Our own refusal of a bot: a message with no stack. */
class Refusal extends Error {}

/** Keep the pipes for ourselves. The bot reads nothing, and all that it prints is error output. */
function takePipes() {
  let pipes;
  try {
    pipes = [fs.openSync("/dev/fd/0", "r"), fs.openSync("/dev/fd/1", "w")];
  } catch {
    return [0, 1]; // Windows. The mark on each answer tells it from the bot's prints.
  }
  // Node has no dup2, but a file that is opened gets the lowest free number.
  fs.closeSync(0);
  fs.openSync("/dev/null", "r");
  fs.closeSync(1);
  fs.openSync("/dev/fd/2", "w");
  return pipes;
}

const [requests, answers] = takePipes();
const chunk = Buffer.alloc(1 << 16);

function receive() {
  const parts = [];
  do {
    const size = fs.readSync(requests, chunk);
    if (size === 0) return null;
    parts.push(chunk.toString("latin1", 0, size)); // Python sends only ASCII.
  } while (!parts.at(-1).endsWith("\n"));
  return JSON.parse(parts.join(""));
}

function send(number, message) {
  fs.writeFileSync(answers, `@plymark ${number} ${JSON.stringify(message)}\n`);
}

/** A Web Worker is posted each position, and posts its answer. Other objects that it posts are only printed. */
function workerBot() {
  return (position, { options }) =>
    new Promise((resolve, reject) => {
      page.define("postMessage", (data) => {
        if (data?.constructor === Object && !("move" in data)) process.stderr.write(`It posted ${shown(data)}\n`);
        else resolve(data);
      });
      Promise.all(deliver({ ...position, options })).catch(reject);
    });
}

/** What went wrong in a page's scripts, which does not stop the page. */
function pageWarnings({ failures, skipped }) {
  const remote = skipped.length ? ` Scripts on other sites are not loaded: ${skipped.join(", ")}` : "";
  return failures.map(({ file, error }) => `A script in ${path.basename(file)} stopped early. ${report(error)}.${remote}`);
}

function settingWarning(key) {
  return (
    `It read \`.${key}\` of a page's control, which is only a stand-in here. ` +
    "If that sets how it plays, such as its depth, it is graded without it. Take the setting from `options`."
  );
}

/** The bot's `choose`, `chooseBatch` and `reset`, of those that it has. */
function findBot({ get, names }, { file, name, options }) {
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
  const listens = typeof globalThis.onmessage === "function" || page.listeners.size > 0;
  if (listens && (name === "onmessage" || (!name && bot === undefined && !page.PAGE.test(file)))) return { choose: workerBot() };
  if (bot === undefined) {
    throw new Refusal(`Its file has no function '${name || "choose"}'. It has: ${names.join(", ") || "none"}.`);
  }
  if (isClass(bot)) bot = new bot(optionsForBot(options));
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
  return util.inspect(value, { depth: 1, breakLength: Infinity }).slice(0, 100);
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

function fieldsOf(returned) {
  const isRich = Object(returned) === returned && ("move" in returned || returned.policy != null);
  const { move, scores, policy, value, nodes, depth } = isRich ? returned : { move: returned };
  if (typeof move !== "string" && (move != null || policy == null)) {
    const wrong = `It returned ${shown(move)} (${typeof move}), but a move is text, one of position.moves.`;
    return { move: shown(move), wrong };
  }
  const fields = move == null ? { by_policy: true } : { move: move.slice(0, 10000) };
  // An array's indices are no moves, even where moves are digits.
  if (scores != null) fields.scores = isArray(scores) ? "NaN" : byMove(scores);
  if (policy != null) fields.policy = isArray(policy) ? flat(policy) : byMove(policy);
  if (value != null) fields.value = flat(value).join();
  if (nodes != null) fields.nodes = numberText(nodes);
  if (depth != null) fields.depth = numberText(depth);
  if (page.settingsRead.size) fields.warnings = [...page.settingsRead].map(settingWarning);
  return fields;
}

/** Print where in the bot it happened, and give the cause in a line. */
function report(error) {
  if (error instanceof Refusal) return error.message;
  if (!util.types.isNativeError(error)) return `It threw ${shown(error)}.`;
  const cause = `${error.name}: ${error.message}`;
  const ours = (line) => /\bnode:/.test(line) || OUR_FOLDERS.some((folder) => line.includes(folder));
  const lines = String(error.stack).replace(cause, "").split("\n");
  const place = lines.filter((line) => line.trim() && !ours(line)).slice(0, FRAMES_SHOWN);
  process.stderr.write(`\n${place.map((line) => line.slice(0, 200)).join("\n")}\n`);
  return cause.slice(0, 500);
}

async function timed(call, fieldsOf) {
  const stop = startStopwatch();
  try {
    let returned = call();
    if (typeof returned?.then === "function") returned = await returned;
    return { ...stop(), ...fieldsOf(returned) };
  } catch (error) {
    return { ...stop(), error: report(error) };
  }
}

async function serve() {
  // Or else endless prints would queue up in memory, and the last before a crash be lost.
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
  // A promise that never settles is a late move, not an exit.
  setInterval(() => {}, 1 << 30);
  const seed = replaceRandom();
  const rng = Math.random;
  const setup = receive();
  seed("0".repeat(32)); // For tables that it draws when it is loaded.
  let bot;
  let warnings = [];
  try {
    const loaded = await loadModule(setup.file);
    warnings = pageWarnings(loaded);
    bot = findBot(loaded, setup);
  } catch (error) {
    // Node tells the place of a syntax error in an ES module only if nobody catches it.
    if (error instanceof SyntaxError && !error.code && !error.stack.includes(path.sep + path.basename(setup.file))) throw error;
    return send(0, { error: [report(error), ...warnings].join("\n") });
  }
  const { chooseBatch } = bot;
  send(0, { resets: bot.reset !== undefined, batches: Boolean(chooseBatch), warnings });
  const choose = bot.choose ?? (async (position, context) => (await batchAnswers(chooseBatch, [position], context))[0]);
  const positionOf = ([fields, , legal]) => Object.assign(revive(fields), { moves: [...legal] });

  /** A reset if one is due, then a timed call. */
  async function call(number, reset, digits, ask, fieldsOf) {
    drewRandom();
    if (reset) {
      seed([...digits].reverse().join(""));
      const answer = await timed(() => bot.reset(), () => ({}));
      if (answer.error) return answer;
      send(number, answer);
    }
    const context = { rng, options: optionsForBot(setup.options) };
    seed(digits);
    return { ...(await timed(() => ask(context), fieldsOf)), drew_random: drewRandom() };
  }

  for (let burst; (burst = receive()); ) {
    let [number, reset, requests, batchSeed] = burst;
    if (batchSeed) {
      const positions = requests.map(positionOf);
      const ask = (context) => batchAnswers(chooseBatch, positions, context);
      const { each = [], ...answer } = await call(number, reset, batchSeed, ask, (all) => ({ each: all.map(fieldsOf) }));
      send(number, answer);
      for (const fields of each) send(number, { ...fields, drew_random: answer.drew_random });
      await new Promise(setImmediate);
      continue;
    }
    for (const request of requests) {
      const [position, [, digits, legal]] = [positionOf(request), request];
      const answer = await call(number, reset, digits, (context) => choose(position, context), fieldsOf);
      send(number++, answer);
      await new Promise(setImmediate); // The bot's own timers and callbacks.
      if (answer.wrong || !(answer.by_policy || legal.includes(answer.move)) || answer.ms > setup.ms) break;
    }
  }
}

serve().then(() => process.exit(0));
