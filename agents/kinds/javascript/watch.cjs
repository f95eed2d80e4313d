// Notices whether a bot reads an option. agents/bots/own_options.py asks for this, and reads the mark.
"use strict";

const WATCH_KEY = "plymark.watch";
const READ_MARK = "plymark: the watched option was read";

/** Return a fresh copy of the options for the bot. A read of the watched one calls `exit`, as a bot could catch an error. */
function optionsForBot({ [WATCH_KEY]: watched, ...options }, exit) {
  const noticeRead = () => exit(READ_MARK);
  if (watched === undefined) return options;
  let isListed = false;
  return new Proxy(options, {
    ownKeys(target) {
      isListed = true;
      return Reflect.ownKeys(target);
    },
    get(target, key) {
      if (key !== watched) return target[key];
      // `{ ...options }` reads every key. A copied number counts once it is used; no other use can be seen.
      if (!isListed || typeof target[key] !== "number") noticeRead();
      isListed = false;
      return { [Symbol.toPrimitive]: noticeRead, toJSON: noticeRead };
    },
  });
}

module.exports = { optionsForBot };
