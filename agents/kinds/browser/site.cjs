// Serves a page's folder on loopback. The server is also the browser's proxy, and so it refuses every other request.
"use strict";

const { isUtf8 } = require("node:buffer");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { fileURLToPath, pathToFileURL } = require("node:url");

const sources = require("../../../engine/hosting/source.cjs");
const { record } = require("../../../engine/hosting/startup/recorder.cjs");
const { bootScript } = require("./workers.cjs");

const QUIET_MS = 300;
const LONGEST_WAIT_MS = 5000;
const SCRIPT = /\.[cm]?[jt]sx?$/i;
const DEFAULT_EXPORT = /(?:^|[;}]|\*\/)\s*export\s*(?:default\b|\{[^}]*\bdefault\s*[,}])/m;
const TYPES = { ".html": "text/html", ".htm": "text/html", ".css": "text/css", ".json": "application/json", ".wasm": "application/wasm", ".svg": "image/svg+xml" };
// Isolation gives a page a clock that is exact to 5 µs, and memory that it can share with its workers.
const HEADERS = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "credentialless", "Cache-Control": "no-store" };
const HOSTING = ["exported", "random", "states"].map((name) => `../../../engine/hosting/${name}`);
/** Our files that run in each page and worker, before its own code. Each may require those before it. */
const RUNTIME = `((modules, require = (name) => modules[name.split("/").at(-1)]) => {
  ${[...HOSTING, "../javascript/watch", "../javascript/player", "./workers", "./in_page"].map(asFunction).join("")}
})({});\n//# sourceURL=plymark-runtime`;

function asFunction(name) {
  const source = fs.readFileSync(require.resolve(`${name}.cjs`));
  return `modules["${path.basename(name)}.cjs"] = ((module) => { ${source}; return module.exports; })({});`;
}

/** Return a module that stands for the one at `url`. A redirect would run that a second time, with its own variables. */
function reexport(url, source) {
  const lists = DEFAULT_EXPORT.test(source) ? ["*", "{ default }"] : ["*"];
  return lists.map((list) => `export ${list} from ${JSON.stringify(url)};`).join("");
}

class Site {
  needsBundler = false;
  isBundled = false;
  #lastRequestMs = 0;

  constructor(page, exit) {
    // A page that names `../ai.js` is part of a larger site.
    const climbs = sources.read(page).match(/(?<=["'=])(?:\.\.\/)+(?=[^"'\s>]*\.(?:m?js|ts|json|wasm)\b)/g) ?? [];
    Object.assign(this, { page, exit, root: path.resolve(page, "..", climbs.sort((a, b) => a.length - b.length).at(-1) ?? "") });
  }

  /** Start the server, and return the browser's proxy settings. The password keeps other programs out. */
  async listen() {
    const password = randomUUID();
    const server = http.createServer(async (request, response) => {
      if (request.headers["proxy-authorization"] !== `Basic ${btoa(`plymark:${password}`)}`) {
        return response.writeHead(407, { "Proxy-Authenticate": "Basic" }).end();
      }
      if (!request.url.startsWith(`${this.origin}/`)) return response.destroy();
      const answer = this.#answer(new URL(request.url), request.headers);
      const { status = 200, type = "text/javascript", body = "" } = await answer.catch((error) => this.exit(error.message));
      const charset = type.startsWith("text") && isUtf8(Buffer.from(body)) ? "; charset=utf-8" : "";
      response.writeHead(status, { ...HEADERS, "Content-Type": type + charset }).end(body);
      this.#lastRequestMs = Date.now();
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    this.origin = `http://127.0.0.1:${server.address().port}`;
    return { server: this.origin, bypass: "<-loopback>", username: "plymark", password };
  }

  /** Prepare a tab. It gets another site's file only from a copy beside the page. */
  async serve(tab, warn) {
    Object.assign(this, { tab, warn });
    await tab.addInitScript(RUNTIME);
    await tab.route((url) => url.origin !== this.origin, (route, request) => {
      const { hostname, pathname, origin } = new URL(request.url());
      const copy = path.join(this.page, "..", hostname, pathname);
      const isSaved = sources.locate(copy) === copy;
      const kind = { script: "script", fetch: "request for", xhr: "request for" }[request.resourceType()];
      // A copy that is saved later changes the bot too.
      if (isSaved || kind) record("source", copy);
      if (isSaved) return route.fulfill({ path: copy, headers: { "Access-Control-Allow-Origin": "*" } });
      if (kind) warn(`The ${kind} ${origin}${pathname} was blocked. If the AI needs it, save a copy as ${hostname}${pathname} in the page's folder.`);
      return route.abort();
    });
  }

  /** Wait until the page has stopped asking for files, such as an opening book. */
  async quiet(began = Date.now()) {
    do await sleep(QUIET_MS);
    while (Date.now() - this.#lastRequestMs < QUIET_MS && Date.now() - began < LONGEST_WAIT_MS);
  }

  urlOf(file) {
    const [{ pathname }, root] = [pathToFileURL(file), pathToFileURL(this.root + path.sep).pathname];
    return this.origin + (pathname.startsWith(root) ? pathname.slice(root.length - 1) : `/@fs${pathname}`);
  }

  withoutOrigin(text) {
    return text.replaceAll(`${this.origin}/`, "");
  }

  /** Return the file at a path, if it may be served. From outside the site's folder, only code may. */
  #fileAt(pathname, isCode) {
    try {
      const exact = fileURLToPath(pathname.startsWith("/@fs/") ? `file://${pathname.slice(4)}` : pathToFileURL(this.root) + pathname);
      const file = sources.locate(exact) ?? sources.locate(sources.fileAt(pathname, this.page)) ?? exact;
      if (this.urlOf(file).includes("/@fs/") && !(isCode && SCRIPT.test(file))) return undefined;
      record(isCode || sources.PAGE.test(file) ? "source" : "data", file);
      return sources.locate(file);
    } catch {} // No file has such a name.
  }

  async #answer(url, { "sec-fetch-dest": use, "sec-fetch-mode": mode }) {
    const { pathname, searchParams: query } = url;
    if (pathname === "/@plymark.js") return { body: RUNTIME };
    if (pathname === "/favicon.ico") return { status: 204 };
    if (query.has("plymark-worker")) return { body: bootScript(url.href.replace(/[?&]plymark-worker=\w+$/, ""), query.get("plymark-worker"), this.origin) };
    const isCode = use === "script" || use === "worker";
    const isModule = isCode && mode === "cors";
    const file = this.#fileAt(pathname, isCode || query.has("plymark-script"));
    if (!file) {
      if (isCode || use === "empty") this.warn(`The page asked for ${pathname}, which is not in its folder.`);
      return { status: 404 };
    }
    if (query.has("plymark-inline")) {
      const text = await this.tab.evaluate((at) => plymark.inlineModules[at].text, query.get("plymark-inline"));
      const contents = sources.read(file).replaceAll("\r", "").split(text)[0].replace(/[^\n]+/g, "") + text; // It keeps its line numbers.
      return { body: this.isBundled ? await this.#bundle({ stdin: { contents, resolveDir: path.dirname(file) } }) : contents };
    }
    if (isModule && this.isBundled) return { body: await this.#bundle({ entryPoints: [file] }) };
    const generated = isModule && sources.generatedModule(file, url.href);
    const isRenamed = isModule && path.basename(file) !== decodeURIComponent(path.basename(pathname));
    if (isModule && (generated || isRenamed || sources.TYPED.test(file))) this.needsBundler ||= Boolean(sources.findEsbuild(this.page));
    if (isModule && decodeURIComponent(this.urlOf(file)) !== decodeURIComponent(this.origin + pathname)) {
      return { body: reexport(this.urlOf(file) + url.search, generated || sources.read(file)) };
    }
    if (generated || sources.TYPED.test(file)) return { body: generated || sources.read(file) };
    return { type: isCode || SCRIPT.test(file) ? undefined : (TYPES[path.extname(file).toLowerCase()] ?? "application/octet-stream"), body: fs.readFileSync(file) };
  }

  /** Return a module with all its imports, as the project's esbuild finds them. */
  async #bundle(entry) {
    const setup = (build) => {
      build.onResolve({ filter: /^\// }, ({ path: name, kind }) => (kind === "entry-point" ? undefined : { path: sources.fileAt(name, this.page) }));
      build.onResolve({ filter: /^https?:/ }, () => ({ external: true }));
      build.onLoad({ filter: /./ }, ({ path: file, suffix }) => {
        const contents = sources.generatedModule(file, this.urlOf(file) + suffix) ?? sources.read(file);
        if (sources.isUsers(file) || !/\.([cm]?js|json)$/.test(file)) return { contents: contents.replaceAll("import.meta.url", JSON.stringify(this.urlOf(file))) };
      });
    };
    const options = { ...entry, bundle: true, format: "esm", tsconfig: sources.findConfig(this.page), define: { "import.meta.env": "{}" } };
    const built = await sources.findEsbuild(this.page).build({ ...options, plugins: [{ name: "plymark", setup }], write: false, logLevel: "silent" });
    return built.outputFiles[0].text;
  }
}

module.exports = { Site };
