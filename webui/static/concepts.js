// Completions for the name at the caret. Signs, quotes and all other words stay as they were typed.

import { ask } from "./page.js";

const LONGEST_NAME_WORDS = 4;
// A name starts after the last of these: punctuation, a quote, a word's own sign, or the minus of `-word`.
const BEFORE_NAME = /^.*(?:[,;:("“”]|[+-]\s|(?:^|\s)-)/;

// `HER2-` is a result, and `non-` the start of a longer name.
function withSign(name, typed) {
  if (!/[+-]$/.test(typed)) return name;
  if (name.toLowerCase() === typed.slice(0, -1).toLowerCase()) return name + typed.at(-1);
  return name.toLowerCase().startsWith(typed.toLowerCase()) ? name : null;
}

function inserted(name, head, rest) {
  const words = /(^|\s)-$/.test(head) && name.includes(" ") ? `"${name}"` : name;
  const isQuoted = (head.match(/["“”]/g) ?? []).length % 2 === 1;
  const start = head + words + (rest || isQuoted ? "" : " ");
  return { value: start + rest, caret: start.length };
}

// A name may have begun several words back, so try each start and offer the longest that has completions.
export async function suggestConcepts(text, caret) {
  const before = text.slice(0, caret);
  const rest = text.slice(caret).replace(/^[\p{L}\p{N}]+/u, "");
  const from = before.match(BEFORE_NAME)?.[0].length ?? 0;
  const starts = [...before.slice(from).matchAll(/\S+/g)].map((word) => from + word.index);
  const tails = starts.slice(-LONGEST_NAME_WORDS).filter((start) => caret - start >= 2);
  const replies = await Promise.all(tails.map((start) => ask("complete", { q: before.slice(start) })));
  const best = replies.findIndex((reply) => reply.completions.length);
  if (best < 0) return [];
  return replies[best].completions.flatMap(({ text: words, name, kind }) => {
    const label = withSign(words, before.slice(tails[best]));
    const hint = words.toLowerCase() === name.toLowerCase() ? kind : `${name} · ${kind}`;
    return label ? [{ label, hint, ...inserted(label, before.slice(0, tails[best]), rest) }] : [];
  });
}
