// Makes Node import a web project's files as its browser or bundler would.
//
// Older Node runs these hooks in another thread, and `next` gives a promise; newer Node runs them in
// place. So they only ever return what `next` gives, and share no state with the loader.
import { URL, fileURLToPath, pathToFileURL } from "node:url";

import sources from "./source.cjs";
import standIns from "./stand_ins.cjs";

const PATH = /^(?:\.|\/(?!\/))/;

export function resolve(specifier, context, next) {
  if (!context.parentURL?.startsWith("file:") || isRequired(context)) return next(specifier, context);
  const importer = fileURLToPath(context.parentURL);
  const file = PATH.test(specifier) ? sources.fileAt(specifier, importer) : sources.aliased(specifier, importer);
  return next(file ? pathToFileURL(file).href + new URL(specifier, context.parentURL).search : specifier, context);
}

/** A file with `import` or `export` is an ES module, and any other is not, whatever package.json says. */
export function load(address, context, next) {
  const url = new URL(address);
  const file = url.protocol === "file:" && !isRequired(context) && fileURLToPath(url);
  if (!file || !sources.isUsers(file)) return next(address, context);
  const generated = !(context.importAttributes ?? context.importAssertions)?.type && sources.generatedModule(file, address);
  if (generated) return esModule(generated);
  if (!/\.[cm]?js$/i.test(file) && !sources.TYPED.test(file)) return next(address, context);
  const source = sources.read(file);
  if (sources.formatOf(file, source) === "module") return esModule(source);
  // Through `require`, which load_module.cjs has taught the same. Node finds the names in the dead code.
  return { format: "commonjs", source: requiring(source), shortCircuit: true };
}

function isRequired({ conditions = [] }) {
  return [...conditions].includes("require");
}

function requiring(source) {
  const load = `globalThis[Symbol.for("plymark")].requireAnew(__filename)`;
  return `module.exports = ${load};\n(function () {\n${source.replace(/^#!.*/, "")}\n});`;
}

function esModule(source) {
  const names = standIns.neededBy(source);
  const prelude = names.length ? `globalThis[Symbol.for("plymark")].offer(${JSON.stringify(names)});` : "";
  return { format: "module", source: prelude + source.replace(/^#!.*/, ""), shortCircuit: true };
}
