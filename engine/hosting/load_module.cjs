// Loads a user's JavaScript or TypeScript. Node's loader runs a module, and a plain script runs as a global one.
//
// The file's syntax decides which, not the nearest package.json. For the same reason Plymark's own files
// are .cjs and .mjs: its virtual environment may lie inside a project of "type": "module".
"use strict";

const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");

const { findExports } = require("./exported.cjs");
const sources = require("./source.cjs");
const { imitatePage, neededBy, offer } = require("./stand_ins.cjs");

const DECLARATION = /^(?:async\s+)?(?:function[\s*]+|(?:class|const|let|var)\s+)([\w$]+)/gm;
const PAGE_IMPORT = /^importScripts\(\s*["']([^"']+\.html?)["']/m;
/** Added to a CommonJS file that a spec names, so that what it declares without exporting can be reached too. */
const SCOPE_READER = '\n;globalThis[Symbol.for("plymark")].evaluate = function () { return eval(arguments[0]); };';
/** What the code that we add to users' files calls. */
const bridge = (globalThis[Symbol.for("plymark")] = { offer, requireAnew, evaluate: vm.runInThisContext });
let hooked = false;

/** Run `file`, and return what `findExports` does. `onPage` is called if it passes a page to `importScripts`. */
async function loadModule(file, { worker = false, source, onPage } = {}) {
  hookRequire(file);
  const prepare = (text, forBrowser) => (worker ? offer(neededBy(text)) : imitatePage(text, forBrowser));
  let exported = {};
  try {
    source ??= sources.read(file);
    if (worker || source.includes("importScripts")) offerImportScripts(file, prepare, onPage);
    prepare(source);
    const format = sources.formatOf(file, source);
    // In a worker, a script that found `module` would export what its importer expects as a global.
    if (format === "module") {
      // Its imports would run before it calls `importScripts`, and they may need the page.
      const page = PAGE_IMPORT.exec(source)?.[1];
      if (page) globalThis.importScripts(page);
      hookImports();
      exported = { ...(await import(pathToFileURL(file))) };
    } else if (format === "commonjs" && !(worker && !/\brequire\s*\(/.test(source))) {
      exported = { default: Module.createRequire(file)(file) };
    } else {
      runScript(file, source);
    }
  } catch (error) {
    throw sources.withAdvice(error);
  }
  return findExports(exported, bridge.evaluate, [...source.matchAll(DECLARATION)].map((match) => match[1]));
}

function runScript(filename, source) {
  hookImportsOf(source);
  const importModuleDynamically = vm.constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  vm.runInThisContext(source, { filename, importModuleDynamically });
}

/** As in a web worker, this is how an adapter loads scripts that export nothing. */
function offerImportScripts(file, prepare, onPage) {
  globalThis.importScripts = (...names) => {
    for (const name of names) {
      const script = sources.locate(path.resolve(path.dirname(file), name)) ?? sources.fileAt(name, file) ?? name;
      const source = sources.read(script);
      if (sources.PAGE.test(script)) {
        onPage?.(script);
        throw new Error("Only a bot can load a page, and only at the top level of its file.");
      }
      prepare(source, true);
      runScript(script, source);
    }
  };
}

/** Only on demand: in older Node the hooks need a thread, which is slow to start. */
function hookImportsOf(source) {
  if (/\bimport\s*\(/.test(source)) hookImports();
}

function hookImports() {
  if (hooked) return;
  hooked = true;
  if (Module.registerHooks) Module.registerHooks({ ...require("./module_hooks.mjs") });
  else Module.register?.(pathToFileURL(path.join(__dirname, "module_hooks.mjs")));
}

/** Make `require` go by a file's syntax too, read TypeScript, and find aliases. */
function hookRequire(main) {
  const { _extensions: { ".js": plain }, _resolveFilename: resolve } = Module;
  const load = (module, file) => {
    if (file !== main && !sources.isUsers(file)) return plain(module, file);
    const source = sources.read(file);
    const isEs = sources.formatOf(file, source) === "module";
    offer(neededBy(source));
    if (isEs) hookImports();
    else hookImportsOf(source);
    // A syntax error must be found before we add code.
    if (file === main && !isEs) vm.compileFunction(source.replace(/^#!.*/, ""), [], { filename: file });
    module._compile(file === main && !isEs ? source + SCOPE_READER : source, file, isEs ? "module" : "commonjs");
  };
  for (const ending of [".js", ".ts", ".tsx", ".cts", ".mts", ".jsx"]) Module._extensions[ending] = load;
  Module._resolveFilename = (name, parent, ...rest) => resolve(sources.aliased(name, parent?.filename) ?? name, parent, ...rest);
}

/** For a file that is being imported, and so has an empty place in the cache already. */
function requireAnew(file) {
  const require = Module.createRequire(file);
  if (!require.cache[file]?.loaded) delete require.cache[file];
  return require(file);
}

module.exports = { loadModule };
