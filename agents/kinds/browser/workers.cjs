// Seeds Math.random in a page's workers: when one starts, and before each message, from its sender's generator.
"use strict";

const { replaceRandom, seedAsWorker, seedForWorker } = require("../../../engine/hosting/random.cjs");

/** Return a worker's script that runs our code, and then the script at `url`. */
function bootScript(url, type, origin) {
  const urls = [`${origin}/@plymark.js`, url].map((each) => JSON.stringify(each));
  return type === "module" ? urls.map((each) => `import ${each};`).join("") : `importScripts(${urls});`;
}

function seedWorkers() {
  const { Blob, URL, Worker, document, location, origin } = globalThis;
  // A worker reads its script later than usual, because ours runs first.
  URL.revokeObjectURL = () => {};
  globalThis.Worker = class extends Worker {
    constructor(address, options) {
      const [url, type] = [new URL(address, document?.baseURI ?? location), options?.type ?? "classic"];
      const boot = () => URL.createObjectURL(new Blob([bootScript(url, type, origin)], { type: "text/javascript" }));
      // A file's worker keeps its folder, so that its relative addresses work.
      url.hash = "";
      const start = url.protocol === "http:" ? `${url}${url.search ? "&" : "?"}plymark-worker=${type}` : boot();
      super(`${start}#${seedForWorker().digits}`, options);
    }

    postMessage(...given) {
      super.postMessage({ plymarkSeed: seedForWorker() });
      super.postMessage(...given);
    }
  };
  if (document) return;
  replaceRandom()(location.hash.slice(1));
  addEventListener("message", (event) => event.data?.plymarkSeed && (event.stopImmediatePropagation(), seedAsWorker(event.data.plymarkSeed)));
}

module.exports = { bootScript, seedWorkers };
