// A JavaScript game's state as JSON. What JSON lacks is written {"$type": NAME, "value": DATA}.
"use strict";

// Taken now: a user's script may declare classes of the same names.
const { Map, Set } = globalThis;
const prototypes = new Map();

function encode(state) {
  return JSON.stringify(isJson(state) ? state : tagged(state));
}

function decode(json) {
  return json.includes('"$type"') ? revive(JSON.parse(json)) : JSON.parse(json);
}

function isJson(value) {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object") return typeof value === "string" || typeof value === "boolean";
  if (value === null) return true;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) if (!isJson(value[at])) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const key in value) if (!isJson(value[key])) return false;
  return true;
}

function tagged(value) {
  if (isJson(value)) return value;
  if (value === undefined) return { $type: "undefined" };
  if (typeof value === "number") return { $type: "Number", value: String(value) };
  if (typeof value === "bigint") return { $type: "BigInt", value: String(value) };
  if (typeof value !== "object") throw new TypeError(`a state must be data, and this one holds a ${typeof value}`);
  if (Array.isArray(value)) return Array.from(value, tagged);
  if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) {
    return { $type: value[Symbol.toStringTag], value: Array.from(value, tagged) };
  }
  const fields = mapFields(value, tagged);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return fields;
  prototypes.set(prototype.constructor.name, prototype);
  return { $type: "class", name: prototype.constructor.name, value: fields };
}

/** Undo the tags in parsed JSON. An instance of a class that this process never encoded keeps only its fields. */
function revive(data) {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(revive);
  const { $type, name, value } = data;
  if ($type === "undefined") return undefined;
  if ($type === "Number") return Number(value);
  if ($type === "BigInt") return BigInt(value);
  if ($type === "class") return Object.setPrototypeOf(revive(value), prototypes.get(name) ?? Object.prototype);
  if (/^(?:Map|Set|\w+Array)$/.test($type)) return new globalThis[$type](revive(value));
  return mapFields(data, revive);
}

function mapFields(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

module.exports = { encode, decode, revive };
