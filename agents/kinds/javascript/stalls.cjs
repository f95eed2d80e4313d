// Times a call, and notices when the operating system stalled it. It mirrors Stopwatch in agents/stalls.py.
"use strict";

const fs = require("node:fs");

const SHORTEST_STALL_MS = 0.05;
const READING_LIFETIME_MS = 2;
const WAITS_FILE = "/proc/thread-self/schedstat";
const hasWaits = fs.existsSync(WAITS_FILE);
// Taken now: a page's script may declare a global `process`.
const { hrtime, cpuUsage } = process;

let waitedMs = 0;
let readAt = 0n;

function msSince(began) {
  return Number(hrtime.bigint() - began) / 1e6;
}

function readWaits() {
  if (hasWaits) waitedMs = Number(fs.readFileSync(WAITS_FILE, "utf8").split(" ")[1]) / 1e6;
  readAt = hrtime.bigint();
}

/** Returns a function that gives `ms` since now, and `stalled_ms` if there was a stall. */
function startStopwatch() {
  if (msSince(readAt) > READING_LIFETIME_MS) readWaits();
  const cpu = cpuUsage();
  const began = hrtime.bigint();
  return () => {
    const ms = msSince(began);
    if (ms < SHORTEST_STALL_MS) return { ms };
    const { user, system } = cpuUsage(cpu);
    const before = waitedMs;
    readWaits();
    const stalled = Math.min(ms - (user + system) / 1000, waitedMs - before);
    return stalled < SHORTEST_STALL_MS ? { ms } : { ms, stalled_ms: stalled };
  };
}

module.exports = { startStopwatch };
