// Finds and reads a web project's files as its browser or bundler would.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const process = require("node:process");
const { URL, fileURLToPath, pathToFileURL } = require("node:url");
const vm = require("node:vm");

const { record } = require("./startup/recorder.cjs");

const PAGE = /\.html?$/i;
const ASSET = /\.(?:s?css|less|svg|png|jpe?g|gif|webp|mp3|wav|ogg)$/i;
const COMMONJS = /\b(?:require\s*[(.]|module\s*[.[]|exports\s*[.[,)]|__(?:dir|file)name\b)/;
const TYPED = /\.(?:[cm]?ts|[jt]sx)$/i;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".json", "/index.js", ".ts", ".tsx", ".mts", ".jsx", "/index.ts"];
const INSTALL = "Run `npm install --save-dev esbuild` in its project.";
let stripped = false;

// Node calls some of what we load with experimental. A user can do nothing about that.
const { emitWarning } = process;
process.emitWarning = (warning, ...rest) => {
  if (rest[0] !== "ExperimentalWarning") emitWarning.call(process, warning, ...rest);
};

/** Return the file's text as JavaScript. */
function read(file) {
  record("source", file);
  const bytes = fs.readFileSync(file);
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8").replace(/^\uFEFF/, "");
  return TYPED.test(file) ? withoutTypes(file, text) : text;
}

/** Return the module that a bundler makes of JSON, an asset or `?worker`, or undefined for any other import. */
function generatedModule(file, address) {
  const [url, query] = address.split("?");
  if (query === "worker") return `export default function () { return new Worker(${JSON.stringify(url)}, { type: "module" }); }`;
  if (ASSET.test(file)) return `export default ${JSON.stringify(url)};`;
  if (!file.endsWith(".json")) return undefined;
  const text = read(file);
  const keys = Object.keys(Object(JSON.parse(text))).filter((key) => /^(?!default$)[a-z_$][\w$]*$/i.test(key));
  const named = keys.map((key, at) => `const _${at} = data.${key}; export { _${at} as ${key} };`);
  return `const data = ${text}; export default data; ${named.join("")}`;
}

function withoutTypes(file, text) {
  const esbuild = findEsbuild(file);
  if (esbuild) {
    process.setSourceMapsEnabled(true);
    const options = { entryPoints: [file], tsconfig: findConfig(file), outdir: path.dirname(file), sourcemap: "inline" };
    return esbuild.buildSync({ ...options, target: `node${process.versions.node}`, write: false, logLevel: "silent" }).outputFiles[0].text;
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

/** Return the nearest tsconfig.json. esbuild is not a Node program, so this records the files that it will read. */
function findConfig(file) {
  const named = (folder) => ["tsconfig.json", "jsconfig.json"].map((name) => path.join(folder, name));
  const chain = foldersAbove(file).flatMap(named).filter(fs.existsSync).slice(0, 1);
  for (const config of chain) {
    const bases = /"extends"\s*:\s*(\[[^\]]*|"[^"]*)/.exec(read(config))?.[1].match(/(?<=")\.[^"]*/g) ?? [];
    chain.push(...bases.map((base) => locate(path.resolve(config, "..", base))).filter((base) => base && !chain.includes(base)));
  }
  return chain[0];
}

/** Return the user's file that tsconfig.json makes a name such as `@/board` stand for, or undefined. */
function aliased(name, importer) {
  // Finding esbuild resolves names too, and must not come back here.
  if (/^[./]|:|^(?:esbuild|tsx|vite)$/.test(name) || Module.isBuiltin(name) || !importer || !isUsers(importer)) return undefined;
  const tsconfig = findConfig(importer);
  const loader = Object.fromEntries(ENDINGS.filter((ending) => ending[0] === ".").map((ending) => [ending, "empty"]));
  const resolveDir = path.dirname(importer);
  const stdin = { contents: `import ${JSON.stringify(name)}`, resolveDir };
  const options = { stdin, tsconfig, loader, absWorkingDir: resolveDir, bundle: true, metafile: true, write: false };
  try {
    const { inputs } = tsconfig && findEsbuild(importer).buildSync({ ...options, packages: "external", logLevel: "silent" }).metafile;
    return locate(path.resolve(resolveDir, Object.keys(inputs).find((input) => input !== "<stdin>")));
  } catch {} // Node says what is wrong with the import.
}

/** Node strips only some TypeScript, and knows no aliases. */
function withAdvice(error) {
  if (stripped && error?.name === "SyntaxError") error.message += `. Node alone reads only some TypeScript. ${INSTALL}`;
  else if (/^Cannot find (?:package|module) '[@~#]\//.test(error?.message)) error.message += `. An alias needs tsconfig.json and esbuild. ${INSTALL}`;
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
    for (const folder of foldersAbove(page)) {
      const named = (root) => locate(path.join(folder, root, decodeURIComponent(url.pathname.replace(/^\/\w:/, ""))));
      const found = named("") ?? named("public");
      if (found) return found;
    }
  }
  return locate(fileURLToPath(url)) ?? fileURLToPath(url);
}

function foldersAbove(file) {
  const folder = path.dirname(file);
  return folder === file ? [] : [folder, ...foldersAbove(folder)];
}

/** Not an installed package's, and not ours. */
function isUsers(file) {
  return !file.includes(`${path.sep}node_modules${path.sep}`) && path.dirname(file) !== __dirname;
}

/** Return "module", "commonjs", or "script" for a file that uses no module system. */
function formatOf(file, source) {
  if (/\.[cm][jt]s$/i.test(file)) return /\.m[jt]s$/i.test(file) ? "module" : "commonjs";
  const fitsFunction = () => compiles(() => vm.compileFunction(source.replace(/^#!.*/, "")));
  if (/\b(?:import|export|await)\b/.test(source) && !fitsFunction()) return "module";
  return COMMONJS.test(source) || (!compiles(() => new vm.Script(source)) && fitsFunction()) ? "commonjs" : "script";
}

function compiles(compile) {
  try {
    compile();
    return true;
  } catch {
    return false;
  }
}

module.exports = { PAGE, TYPED, aliased, fileAt, findConfig, findEsbuild, formatOf, generatedModule, isUsers, locate, read, withAdvice };
