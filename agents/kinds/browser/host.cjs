// Opens a bot's page in a browser, and passes messages between Plymark and `in_page.cjs`: node host.cjs PLAYWRIGHT_FOLDER
"use strict";

// The files that Playwright reads are not the bot's.
require("../../../engine/hosting/startup/recorder.cjs").watch.isOn = false;

const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");

const { chromium } = require(process.argv[2]);
const sources = require("../../../engine/hosting/source.cjs");
const { Site } = require("./site.cjs");

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "microsoft-edge"];
const FLAGS = [
  // These are the ways to the network that do not go through a proxy.
  "--disable-quic",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
// Drawing toolbars takes half the time of a start. This replaces Playwright's own list, which has fixes for other systems.
const TOOLBARS = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI";
if (process.platform === "linux") FLAGS.push(`--disable-features=${TOOLBARS},MediaRouter,OptimizationHints,Translate,HttpsUpgrades`);
const NO_BROWSER = "A page needs Chrome, Edge or Chromium. Install one, run `playwright install chromium`, or set PLYMARK_BROWSER to its path.";
/** Those that the next answer carries. */
const warnings = new Set();
const warn = (text) => warnings.add(text.slice(0, 500));

function exit(text) {
  fs.writeSync(2, text);
  process.exit(1);
}

function send(number, json) {
  if (warnings.size && (!number || json.includes('"drew_random"'))) {
    const { error, ...message } = JSON.parse(json);
    json = JSON.stringify({ ...message, error: error && [error, ...warnings].join("\n"), warnings: [...warnings] });
    warnings.clear();
  }
  process.stdout.write(`@plymark ${number} ${json}\n`);
}

/** Start the user's own browser, or else Playwright's. */
async function launch(proxy) {
  const { PLYMARK_BROWSER: chosen, PATH = "" } = process.env;
  const found = PROGRAMS.flatMap((name) => PATH.split(path.delimiter).map((folder) => path.join(folder, name))).filter(fs.existsSync);
  const own = (chosen ? [chosen] : found).map((executablePath) => ({ executablePath }));
  const errors = [];
  for (const choice of chosen ? own : [...own, { channel: "chrome" }, { channel: "msedge" }, {}]) {
    try {
      return await chromium.launch({ ...choice, proxy, args: FLAGS, timeout: 0 });
    } catch (error) {
      if (choice.executablePath) errors.push(`${choice.executablePath} did not start: ${error.message.slice(0, 300)}`);
    }
  }
  throw new Error([NO_BROWSER, ...errors].join("\n"));
}

/** Return a tab in which the page has loaded. A page that needs a bundler is loaded a second time, with one. */
async function open(browser, site) {
  const tab = await browser.newPage({ bypassCSP: true, serviceWorkers: "block", locale: "en-US", timezoneId: "UTC" });
  const session = await tab.context().newCDPSession(tab);
  await session.send("Runtime.enable");
  // A binding delivers at once, even if the page then loops for ever.
  await session.send("Runtime.addBinding", { name: "plymarkEmit" });
  session.on("Runtime.bindingCalled", ({ payload }) => {
    const [, kind, text] = /^(\w+) ([^]*)/.exec(site.withoutOrigin(payload));
    if (kind === "print") process.stderr.write(text);
    else if (kind === "exit") exit(text);
    else send(Number(kind), text);
  });
  tab.on("crash", () => exit("The page crashed. It may have run out of memory."));
  tab.on("dialog", (dialog) => {
    if (dialog.type() !== "alert") warn(`The page asked "${dialog.message()}", and got OK with the default answer.`);
    dialog.accept(dialog.defaultValue()).catch(() => {});
  });
  const onError = (error) => {
    if (/resolve module specifier/.test(error.message)) site.needsBundler ||= Boolean(sources.findEsbuild(site.page));
    warn(`A script in the page stopped early. ${site.withoutOrigin(error.stack || error.message).split(/\n\s*/, 2).join(" ")}`);
  };
  tab.on("pageerror", onError);
  await site.serve(tab, warn);
  const wasBundled = (site.isBundled = site.needsBundler);
  await tab.goto(site.urlOf(site.page), { timeout: 0 });
  await tab.evaluate(() => plymark.awaitModules());
  await site.quiet();
  tab.off("pageerror", onError);
  if (wasBundled || !site.needsBundler) return { tab, session };
  await tab.close();
  warnings.clear();
  return open(browser, site);
}

async function main() {
  const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const setup = JSON.parse((await lines.next()).value);
  for (const name of ["TMPDIR", "TMP", "TEMP"]) process.env[name] = setup.scratch;
  const site = new Site(setup.page, exit);
  const { tab, session } = await open(await launch(await site.listen()), site);
  tab.on("domcontentloaded", () => exit("The page reloaded, or went to another address."));
  if (setup.file !== setup.page) {
    const source = sources.read(setup.file);
    setup.adapter = { url: site.urlOf(setup.file), source, format: sources.formatOf(setup.file, source) };
  }
  const { names } = await session.send("Runtime.globalLexicalScopeNames");
  const call = (expression) => session.send("Runtime.evaluate", { expression });
  await call(`void plymark.start(${JSON.stringify({ ...setup, names, pageUrl: site.urlOf(setup.page) })})`);
  // JSON.parse is quicker than the same text as code.
  for await (const line of lines) await (line === "null" ? process.exit(0) : call(`plymark.deliver(${JSON.stringify(line)})`));
  process.exit(0);
}

main().catch((error) => send(0, JSON.stringify({ error: error.message })));
