import assert from "node:assert/strict";
import { test } from "node:test";

import { parse } from "../page/js/draft.js";

const seats = [{ zone: "K4?" }, { zone: "7A?" }];

test("a link that the editor cannot draw is refused with the cause", () => {
  for (const [link, message] of [
    [null, /2 to 100 seats/],
    [{ seats, main: 0, rules: { decks: 1e7 } }, /decks must be a whole number from 1 to 50/],
    [{ seats, rules: { deck: 2 } }, /no rule called deck/],
    [{ seats, turn: 2 }, /turn must be a whole number from 0 to 1/],
    [{ seats: [seats[0], { zone: { toString: 1 } }] }, /seat 1 needs a zone/],
    [{ seats: [seats[0], { zone: "K4–" }] }, /the character – \(U\+2013\)/],
  ]) {
    assert.throws(() => parse(JSON.stringify(link)), message);
  }
  assert.throws(() => parse("{“seats”: []}"), /the character “ \(U\+201C\)/);
});

test("an empty slot shows that the main pile is gone", () => {
  const { main, casualties } = parse(JSON.stringify({ seats: [seats[0], { zone: "7A-" }] }));
  assert.deepEqual([main, casualties.length], [0, 47]);
  assert.equal(parse(JSON.stringify({ seats })).main, 46);
});
