// Lets a script that wires up a page load in Node. The stand-ins do nothing, and notice if a value is taken from them.
"use strict";

const MENTION = /\b(?:window|self|document|localStorage|addEventListener|requestAnimationFrame)\b/;
const COMMENT = /^\s*\/\*[^]*?\*\/|(?:^|\s)\/\/.*/gm;
/** Properties that a script keeps or tests only in order to build or draw its page. */
const WIRING = /^(?:body|head|style|classList|children|length|(?:add|remove)EventListener)$|(?:Element|Nodes?)$/;
const LAYOUT = /^(?:left|top|right|bottom)$|(?:[wW]idth|[hH]eight|Left|Top)$/;
/** Calls that ask the page something. */
const QUESTION = /\b(?:contains|includes|[gh]\w+Attribute|matches|test|(?:start|end)sWith|confirm|prompt)$/;
/** These are wiring while a script loads. In a move they read the page, or wait for it. */
const READ_IN_PLAY = /\b(?:length|iterator|forEach|requestAnimationFrame)\)?$/;
const LOAD_EVENT = /^(?:load|DOMContentLoaded|readystatechange|pageshow)$/;
/** The same events as properties. An image's `onload` is not one. */
const LOAD_HANDLER = /^document\.(?:onreadystatechange|body\.onload)$/;
const { Map, Set } = globalThis;

/** What was read and not used as an object since, so it was tested, compared or kept. The keys are stand-ins. */
const unused = new Map();
/** The names of the values that were surely taken. */
const taken = new Set();
const state = { isPlaying: false, listeners: { message: new Set(), load: new Set() } };

function standIn(name, own = {}) {
  const take = () => taken.add(name);
  const use = (...given) => [proxy, ...given].forEach((each) => unused.delete(each));
  const proxy = new Proxy(function () {}, {
    get(_, key) {
      use();
      const child = `${name.slice(-60)}.${String(key)}`;
      if (state.isPlaying && READ_IN_PLAY.test(child)) take();
      if (key === Symbol.toPrimitive) return () => (take(), "");
      if (key === Symbol.iterator) return () => [].values();
      if (Object.hasOwn(own, key)) return own[key];
      if (typeof key === "symbol" || /^(?:then|(?:first|last)(?:Element)?Child)$/.test(key)) return undefined;
      if (key === "length" || LAYOUT.test(key)) return 0;
      const value = standIn(child);
      if (!WIRING.test(key)) unused.set(value, child);
      return value;
    },
    set(_, key, value) {
      use(value);
      if (value && LOAD_HANDLER.test(`${name}.${String(key)}`)) state.listeners.load.add(value);
      return true;
    },
    apply(_, __, given) {
      use(...given);
      if (QUESTION.test(name) || (state.isPlaying && READ_IN_PLAY.test(name))) take();
      return name.endsWith("hasChildNodes") ? false : standIn(`${name}()`);
    },
    construct: () => standIn(name),
  });
  return proxy;
}

/** Return the names of the values that the code has taken from stand-ins. */
function takenValues() {
  return [...taken, ...unused.values()];
}

/** Return whether the code has a handler for the page's load event, which never comes. */
function waitsForLoad() {
  return Boolean(globalThis.onload || globalThis.onpageshow || state.listeners.load.size);
}

function storage(items = new Map()) {
  const setItem = (key, value) => void items.set(key, String(value));
  return { getItem: (key) => items.get(key) ?? null, setItem, removeItem: (key) => items.delete(key), clear: () => items.clear() };
}

const listenersOf = (type) => state.listeners[LOAD_EVENT.test(type) ? "load" : type];
const addEventListener = (type, listener) => void listenersOf(type)?.add(listener);
const STAND_INS = {
  window: globalThis,
  self: globalThis,
  document: standIn("document", { addEventListener, readyState: "complete" }),
  localStorage: storage(),
  sessionStorage: storage(),
  addEventListener,
  removeEventListener: (type, listener) => void listenersOf(type)?.delete(listener),
  navigator: { userAgent: "Node.js", language: "en-US", platform: "", hardwareConcurrency: 1 }, // Node 20 has none.
  onmessage: null,
};
const INERT = "location screen requestAnimationFrame cancelAnimationFrame alert matchMedia Audio Image Worker postMessage";
for (const name of INERT.split(" ")) STAND_INS[name] = standIn(name);
const ALL = Object.keys(STAND_INS);
const offered = new Set();

function define(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

/** What an adapter has put there itself stays. Node's own storage, which warns when read, does not. */
function offer(names) {
  for (const name of names) {
    if (!offered.has(name) && (name.endsWith("Storage") || !(name in globalThis))) define(name, STAND_INS[name]);
    offered.add(name);
  }
}

/**
 * The stand-ins that a file needs. Not all of them, since libraries take `window` to mean a browser; and
 * none that it looks for with `typeof`, since it then has a way for Node.
 */
function neededBy(source) {
  const code = source.replace(COMMENT, "");
  const has = (pattern) => new RegExp(pattern).test(code);
  const reached = (name) => has(`(?<![\\w$.'"-])${name}(?:\\??\\.[\\w$]|\\[|\\s*\\(|\\s*=[^=>])|[(,=]\\s*${name}\\s*[),;]`);
  const spared = (name) => has(`\\b(?:typeof[\\s(]+|(?:const|let|var|function|class)\\s+)${name}\\b`);
  const names = ALL.filter((name) => code.includes(name) && reached(name) && !spared(name));
  // Then the rest may be reached as its properties.
  const whole = names.includes("window") || names.includes("self");
  return whole ? ALL.filter((name) => names.includes(name) || has(`\\b(?:window|self)\\.${name}\\b`)) : names;
}

/** For a script that is run as on a page. One with no `require` can only have been written for a browser. */
function imitatePage(source, forBrowser = !/\brequire\s*\(/.test(source)) {
  const sought = (name) => name === "Worker" && /\btypeof[\s(]+Worker\b/.test(source);
  offer(forBrowser && MENTION.test(source) ? ALL.filter((name) => !sought(name)) : neededBy(source));
}

module.exports = { ALL, STAND_INS, define, imitatePage, neededBy, offer, state, takenValues, waitsForLoad };
