// Finds and reads a web project's files as its browser or bundler would.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const process = require("node:process");
const { URL, fileURLToPath, pathToFileURL } = require("node:url");
const vm = require("node:vm");

const TYPED = /\.(?:[cm]?ts|[jt]sx)$/i;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".json", "/index.js", ".ts", ".tsx", ".mts", ".jsx", "/index.ts"];
const INSTALL = "Run `npm install --save-dev esbuild` in its project.";
let stripped = false;

// Node calls some of what we load with experimental. A user can do nothing about that.
const { emitWarning } = process;
process.emitWarning = (warning, ...rest) => {
  if (rest[0] !== "ExperimentalWarning") emitWarning.call(process, warning, ...rest);
};

/** The file's text, as JavaScript. */
function read(file) {
  const bytes = fs.readFileSync(file);
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8").replace(/^\uFEFF/, "");
  return TYPED.test(file) ? withoutTypes(file, text) : text;
}

function withoutTypes(file, text) {
  const esbuild = findEsbuild(file);
  if (esbuild) {
    process.setSourceMapsEnabled(true);
    const loader = file.toLowerCase().endsWith("x") ? "tsx" : "ts";
    const target = `node${process.versions.node}`;
    return esbuild.transformSync(text, { loader, target, sourcefile: file, sourcemap: "inline" }).code;
  }
  if (!Module.stripTypeScriptTypes) {
    throw new Error(`${path.basename(file)} needs esbuild, tsx, or Node.js 22.13 or later. ${INSTALL}`);
  }
  stripped = true;
  return Module.stripTypeScriptTypes(text);
}

/** The project's own, which may have come with tsx or Vite. */
function findEsbuild(file) {
  for (const chain of [["esbuild"], ["tsx", "esbuild"], ["vite", "esbuild"]]) {
    try {
      return require(chain.reduce((from, name) => Module.createRequire(from).resolve(name), file));
    } catch (error) {
      if (!["MODULE_NOT_FOUND", "ERR_PACKAGE_PATH_NOT_EXPORTED"].includes(error.code)) throw error;
    }
  }
}

/** Node strips only some TypeScript: no enum, and no type imported without `import type`. */
function withAdvice(error) {
  if (stripped && error?.name === "SyntaxError") error.message += `. Node alone reads only some TypeScript. ${INSTALL}`;
  return error;
}

/** The file that an import means. It may leave out the ending, or write `.js` for `.ts`. */
function locate(file) {
  const names = [...ENDINGS.map((ending) => file + ending), file.replace(/js(x?)$/, "ts$1")];
  return names.find((name) => fs.existsSync(name) && fs.statSync(name).isFile());
}

/** The file at a URL in `page`, or undefined for another site's. `/` is the nearest folder that has it. */
function fileAt(address, page) {
  const url = new URL(address, pathToFileURL(page));
  if (url.protocol !== "file:" || String(address).startsWith("//")) return undefined;
  if (String(address).startsWith("/")) {
    for (let folder = page; folder !== (folder = path.dirname(folder)); ) {
      const named = (root) => locate(path.join(folder, root, decodeURIComponent(url.pathname.replace(/^\/\w:/, ""))));
      const found = named("") ?? named("public");
      if (found) return found;
    }
  }
  return locate(fileURLToPath(url)) ?? fileURLToPath(url);
}

/** Not an installed package's, and not ours. */
function isUsers(file) {
  return !file.includes(`${path.sep}node_modules${path.sep}`) && path.dirname(file) !== __dirname;
}

function isEsModule(file, source) {
  if (/\.[cm][jt]s$/i.test(file)) return /\.m[jt]s$/i.test(file);
  return /\b(?:import|export|await)\b/.test(source) && !compiles(() => vm.compileFunction(source.replace(/^#!.*/, "")));
}

function compiles(compile) {
  try {
    compile();
    return true;
  } catch {
    return false;
  }
}

module.exports = { TYPED, compiles, fileAt, isEsModule, isUsers, read, withAdvice };
