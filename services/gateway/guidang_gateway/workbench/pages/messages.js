// The server's own messages, which arrive in English, in the page's language.

import { post } from "./api.js";
import { english } from "./words.js";

const PER_REQUEST = 100;
const known = new Map();
const waiting = [];

/** A text node, filled when the Chinese arrives. Those of one drawing share a request. */
export function said(message) {
  if (english || !message) return message;
  if (known.has(message)) return known.get(message);
  const node = new Text();
  if (waiting.push({ message, node }) === 1) queueMicrotask(translate);
  return node;
}

async function translate() {
  const all = waiting.splice(0);
  while (all.length) {
    const some = all.splice(0, PER_REQUEST);
    const answer = await post("translations", { messages: some.map(({ message }) => message) }).catch(() => null);
    some.forEach(({ message, node }, at) => {
      // In an outage the English is better than nothing.
      node.data = answer?.messages[at] ?? message;
      if (answer) known.set(message, node.data);
    });
  }
}
