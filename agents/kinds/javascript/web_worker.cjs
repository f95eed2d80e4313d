// Web Workers, each in a thread that runs this file. Every message seeds the worker's Math.random from
// its sender's, so that a seeded bot repeats.
"use strict";

const { resolveObjectURL } = require("node:buffer");
const process = require("node:process");
const threads = require("node:worker_threads");

const { loadModule } = require("../../../engine/hosting/load_module.cjs");
const { replaceRandom, seedAsWorker, seedForWorker } = require("../../../engine/hosting/random.cjs");
const { fileAt } = require("../../../engine/hosting/source.cjs");
const { ALL, STAND_INS, define, offer, state } = require("../../../engine/hosting/stand_ins.cjs");

const { Event, EventTarget } = globalThis;
/** The file that a worker's address is relative to. */
let main;

class Worker extends EventTarget {
  #thread;
  #ended = false;

  constructor(address) {
    super();
    const blob = resolveObjectURL(String(address));
    const file = blob ? main : fileAt(address, main);
    if (!file) throw new Error(`The worker ${address} is not a local file.`);
    this.#thread = new threads.Worker(__filename, { workerData: { file, blob, seed: seedForWorker() } });
    this.#thread.on("message", (data) => this.#tell("message", { data }));
    this.#thread.on("error", (error) => {
      // A page that only logs the error would leave its move to time out, with no cause.
      if (!this.onerror) throw error;
      process.stderr.write(`${error?.stack ?? error}\n`);
      this.#tell("error", { error, message: error?.message });
    });
  }

  postMessage(data, transfer) {
    this.#thread.postMessage({ data, seed: seedForWorker() }, transfer?.transfer ?? transfer);
  }

  terminate() {
    this.#ended = true;
    this.#thread.terminate();
  }

  #tell(type, fields) {
    if (this.#ended) return;
    const event = Object.assign(new Event(type), fields);
    this[`on${type}`]?.(event);
    this.dispatchEvent(event);
  }
}

function provideWorkers(file) {
  main = file;
  STAND_INS.Worker = Worker;
}

/** Hand a message to the worker's script that this thread has loaded, and return what its listeners return. */
function deliver(data) {
  const listeners = [globalThis.onmessage, ...state.listeners.message].filter((listener) => typeof listener === "function");
  return listeners.map((listener) => listener.call(globalThis, { data, type: "message", target: globalThis }));
}

async function work({ file, blob, seed }) {
  const { parentPort } = threads;
  replaceRandom();
  seedAsWorker(seed);
  provideWorkers(file);
  // Scripts that a page and its worker share tell the two apart by these.
  offer(ALL.filter((name) => name !== "window" && name !== "document"));
  define("postMessage", (data, transfer) => parentPort.postMessage(data, transfer?.transfer ?? transfer));
  define("close", () => parentPort.close());
  await loadModule(blob ? `${file}.blob` : file, { worker: true, source: await blob?.text() });
  parentPort.on("message", ({ data, seed }) => {
    seedAsWorker(seed);
    deliver(data);
  });
}

module.exports = { deliver, provideWorkers };
if (require.main === module) work(threads.workerData);
