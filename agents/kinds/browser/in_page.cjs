// The host inside a page. It runs before the page's own scripts, and `host.cjs` calls the object `plymark`.
"use strict";

const { builtIn, findExports } = require("../../../engine/hosting/exported.cjs");
const { serve } = require("../javascript/player.cjs");
const { seedWorkers } = require("./workers.cjs");

// Taken now: a page may declare globals of the same names.
const { Promise, URL, XMLHttpRequest, document, performance, setTimeout, eval: evaluate } = globalThis;
const PRINT_INTERVAL_MS = 100;
const KEPT_PRINTS = 20;
const SHOWN_FIELDS = 10;
/** After an uncaught error, a move that has used this share of its time is a crash, and not a timeout. */
const SHARE_OF_DEADLINE = 0.9;
const inlineModules = [];
const channel = new MessageChannel();
let [prints, printedAt] = [[], -Infinity];
let onError, onMessage;

const emit = (kind, text) => globalThis.plymarkEmit?.(`${kind} ${text}`);

/** Return a short text, even for a whole game tree. */
function shown(value, depth = 2) {
  if (Object(value) !== value || value instanceof Error) return String(value?.stack ?? value);
  if (!depth) return "…";
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, { enumerable }]) => enumerable);
  const texts = fields.slice(0, SHOWN_FIELDS).map(([key, each]) => `${Array.isArray(value) ? "" : `${key}: `}${shown(each.value, depth - 1)}`);
  return Array.isArray(value) ? `[${texts.join(", ")}]` : `{ ${texts.join(", ")} }`;
}

/** Prints are sent now and then, since a console that is watched is far slower than a player's. */
function print(...values) {
  if (prints.push(values) > 2 * KEPT_PRINTS) prints = prints.slice(-KEPT_PRINTS);
  if (performance.now() - printedAt > PRINT_INTERVAL_MS) sendPrints();
}

function sendPrints() {
  const line = (values) => `${values.map((value) => shown(value)).join(" ").slice(0, 2000)}\n`;
  if (prints.length && document) emit("print", prints.map(line).join(""));
  [prints, printedAt] = [[], performance.now()];
}

/** Return what the page's modules export, once they have run to their ends. */
async function awaitModules() {
  const modules = [...document.querySelectorAll("script[type=module i][src]")].map(({ src }) => import(src).catch(() => ({})));
  return Object.assign({}, ...(await Promise.all(modules)));
}

/** Run a script in the page's global scope, and throw its error. */
function runScript(source, url) {
  let failure;
  const before = onError;
  onError = (error) => (failure = error);
  document.documentElement.append(Object.assign(document.createElement("script"), { text: `${source}\n//# sourceURL=${url}` }));
  onError = before;
  if (failure) throw failure;
}

/** Run an adapter in the loaded page, and return its exports. */
async function runAdapter({ url, source, format }, pageUrl) {
  globalThis.importScripts = (...names) => {
    for (const { href } of names.map((name) => new URL(name, url))) {
      if (/\.html?$/i.test(href) && href.endsWith(pageUrl.split("/").at(-1))) continue;
      const request = new XMLHttpRequest();
      request.open("GET", `${href}?plymark-script`, false);
      request.send();
      if (request.status !== 200 || /\.html?$/i.test(href)) throw new Error(`importScripts cannot load ${href}`);
      runScript(request.responseText, href);
    }
  };
  if (format === "module") return import(url);
  if (format === "script") return runScript(source, url);
  const module = { exports: {} };
  evaluate(`(module, exports) => {${source}\n}\n//# sourceURL=${url}`)(module, module.exports);
  return { default: module.exports };
}

function start(setup) {
  let began;
  const bursts = [];
  plymark.deliver = (line) => (bursts.push(JSON.parse(line)), onMessage?.());
  return serve(setup, {
    async load() {
      const exported = { ...(await awaitModules()), ...(setup.adapter && (await runAdapter(setup.adapter, setup.pageUrl))) };
      const added = Object.keys(globalThis).filter((name) => !builtIn.has(name) && !/^(?:plymark|importScripts|__)/.test(name));
      return findExports(exported, evaluate, [...setup.names, ...added]);
    },
    async receive() {
      while (!bursts.length) await new Promise((resolve) => (onMessage = resolve));
      return bursts.shift();
    },
    send(number, message) {
      if (message.error || message.wrong) sendPrints();
      emit(number, JSON.stringify(message));
    },
    startStopwatch() {
      began = performance.now();
      return () => ({ ms: performance.now() - began });
    },
    // A page goes on after an uncaught error, so the answer may still come.
    settle: (promise) =>
      new Promise((resolve, reject) => {
        onError = (error) => setTimeout(reject, began + SHARE_OF_DEADLINE * setup.ms - performance.now(), error);
        promise.then(resolve, reject);
      }),
    pause: () => new Promise((resolve) => ((channel.port1.onmessage = resolve), channel.port2.postMessage(0))),
    exit: (text) => emit("exit", text),
    isOurs: (line) => line.includes("plymark-runtime"),
    print,
    shown,
  });
}

seedWorkers();
for (const name of ["log", "info", "debug", "warn", "error", "table", "dir"]) console[name] = print;
if (document && top === self) {
  const notice = (error) => (print(error), onError?.(error));
  addEventListener("error", (event) => notice(event.error ?? new Error(`${event.message} (${event.filename}:${event.lineno})`)));
  addEventListener("unhandledrejection", (event) => notice(event.reason));
  // Only a module with an address can be imported, for its exports and to wait for its top-level `await`.
  const observer = new MutationObserver(() => {
    for (const script of document.querySelectorAll("script[type=module i]:not([src])")) {
      script.src = `${location.pathname}?plymark-inline=${inlineModules.push(script) - 1}`;
    }
  });
  observer.observe(document, { childList: true, subtree: true });
  document.addEventListener("DOMContentLoaded", () => observer.disconnect());
  globalThis.plymark = { awaitModules: () => awaitModules().then(() => {}), inlineModules, start };
}
