// Appends the files and environment variables that a Node process uses to its dependency file, as recorder.py does.
// NODE_OPTIONS loads it before any other code, in every thread. Node's own loaders read through `fs` too.
"use strict";

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const OURS = path.dirname(__dirname);
const WRITE_FLAGS = fs.constants.O_WRONLY | fs.constants.O_RDWR;
const { env } = process;
const { appendFileSync } = fs;
const dependencyFile = env.PLYMARK_DEPENDENCY_FILE;
const seen = new Set([`data ${dependencyFile}`, `written ${dependencyFile}`]);
/** A host that runs none of the user's code turns this off, and calls `record` itself. */
const watch = { isOn: true };

/** Returns the stack's line for the code that called into this file. */
function caller() {
  return String(new Error().stack).split("\n").slice(1).find((line) => !line.includes(__filename)) ?? "";
}

/** `kindFor` gives the kind to record for the caller, or nothing if this use does not count. */
function record(use, name, kindFor = () => use) {
  if (seen.has(`${use} ${name}`)) return;
  const kind = kindFor(caller());
  if (!kind) return;
  seen.add(`${use} ${name}`);
  try {
    appendFileSync(dependencyFile, `${JSON.stringify([kind, name])}\n`);
  } catch {} // Plymark has gone.
}

function recordFile(file, writes) {
  if (!watch.isOn) return;
  if (typeof file !== "string" && !Buffer.isBuffer(file) && file?.protocol !== "file:") return;
  const name = path.resolve(file.protocol ? fileURLToPath(file) : String(file));
  const isLoader = (line) => line.includes("node:internal/modules") || line.includes(OURS);
  if (writes) record("written", name);
  else record("data", name, (line) => (isLoader(line) ? "source" : "data"));
}

const opensToWrite = (flags) => (typeof flags === "number" ? flags & WRITE_FLAGS : typeof flags === "string" && /[wa+]/.test(flags));
const USES = {
  open: (file, flags) => recordFile(file, opensToWrite(flags)),
  readFile: (file) => recordFile(file, false),
  writeFile: (file) => recordFile(file, true),
  appendFile: (file) => recordFile(file, true),
  unlink: (file) => recordFile(file, true),
  rename: (_, file) => recordFile(file, true),
};
for (const [name, use] of Object.entries(USES)) {
  for (const [owner, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
    const plain = owner[key];
    owner[key] = (...given) => (use(...given), plain(...given));
  }
}
syncBuiltinESMExports();

// A copy lists the variables, then looks at each and reads it. It depends on none.
let [isListed, copying] = [false, null];
process.env = new Proxy(env, {
  ownKeys: () => ((isListed = true), Reflect.ownKeys(env)),
  getOwnPropertyDescriptor: (_, name) => ((copying = isListed && name), Reflect.getOwnPropertyDescriptor(env, name)),
  set: (_, name, value) => Reflect.set(env, name, value),
  get(_, name) {
    const isUsers = (line) => !/\bnode:|node_modules|<anonymous>\)?$/.test(line);
    if (watch.isOn && typeof name === "string" && name !== copying) record("variable", name, (line) => isUsers(line) && "variable");
    copying = null;
    return env[name];
  },
});

module.exports = { record, watch };
