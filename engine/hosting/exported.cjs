// Finds a user's functions by name. It runs in Node and in a page, so it uses the API of neither.
"use strict";

// A user's script may declare a class of the same name.
const { Set } = globalThis;
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const builtIn = new Set(Object.getOwnPropertyNames(globalThis));

/**
 * Return `{ get, names }`. `get("choose")` or `get("AI.choose")` is what is exported or declared under that name,
 * or undefined. A method comes bound to its object. `get("default")` is the default export or `module.exports`.
 * `evaluate` gives the value of a top-level name, and `declared` lists the names that may have one.
 */
function findExports(exported, evaluate, declared) {
  const holders = [exported, exported.default].filter((holder) => Object(holder) === holder);

  function get(dotted) {
    const [first, ...rest] = dotted.split(".");
    let owner = holders.find((holder) => first in holder && holder[first] !== Object.prototype[first]);
    let value = owner ? owner[first] : valueOf(first);
    for (const key of rest) [owner, value] = [value, value?.[key]];
    const isMethod = typeof value === "function" && owner && !isClass(value) && first !== "default";
    return isMethod ? Object.assign(value.bind(owner), value) : value;
  }

  function valueOf(name) {
    try {
      return IDENTIFIER.test(name) && (!builtIn.has(name) || declared.includes(name)) ? evaluate(name) : undefined;
    } catch {}
  }

  const all = new Set([...holders.flatMap(Object.keys), ...declared]);
  return { get, names: [...all].filter((name) => name !== "default" && get(name) !== undefined) };
}

/** Return whether it is written with `class`, or in the old way, with methods on its prototype. */
function isClass(value) {
  if (typeof value !== "function") return false;
  return /^class\b/.test(Function.prototype.toString.call(value)) || Object.keys(value.prototype ?? {}).length > 0;
}

module.exports = { builtIn, findExports, isClass };
