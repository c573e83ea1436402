// The fuzz target of the position editor's links, which targets/src/links.rs starts.
// For each link on its input, it answers with how often each block of the parser ran.

import assert from "node:assert/strict";
import { Session } from "node:inspector/promises";
import { createInterface } from "node:readline";

/** A hundred seats with two piles each, of at most fifty decks. */
const MOST_GROWTH = 600_000;

const profiler = new Session();
profiler.connect();
await profiler.post("Profiler.enable");
await profiler.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
const draft = await import("../web/page/js/draft.js");

/**
 * A link is refused with a message, or gives a position that can be edited and linked to again.
 * @param {string} link What follows `#/editor/`.
 */
function check(link) {
  let position;
  try {
    position = draft.parse(decodeURIComponent(link));
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError) throw error;
    return;
  }
  assert.ok(position.seats[position.turn]);
  const text = JSON.stringify(position);
  assert.equal(JSON.stringify(draft.parse(text)), text);
  draft.resize(position, 2 + (link.length % 99), [..."23456789TJQKA"]);
  draft.balance(position, link.length % 2 === 0);
  assert.ok(JSON.stringify(position).length < MOST_GROWTH + text.length);
}

for await (const line of createInterface({ input: process.stdin })) {
  check(JSON.parse(line));
  const { result } = await profiler.post("Profiler.takePreciseCoverage");
  const { functions = [] } = result.find(({ url }) => url.endsWith("/draft.js")) ?? {};
  const blocks = functions.flatMap(({ ranges }) => ranges);
  console.log(JSON.stringify(blocks.map(({ startOffset, count }) => [startOffset, count])));
}
