// A position while it is being edited. A `?` in a pile is a card whose rank is not known.

/** @import { Position } from "./types.js" */

const DECK = 52;
const MAX_SEATS = 100;
const MAX_PILE = 50 * DECK;

/** @type {(text: string) => string} */
const symbols = (text) => text.replace(/[\s,]/g, "").replaceAll("10", "T").toUpperCase();

/**
 * @param {unknown} value A number of unknown cards, or the cards.
 * @param {string} name
 */
export function pile(value, name) {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_PILE) {
    return "?".repeat(value);
  }
  const cards = typeof value === "string" ? symbols(value) : null;
  if (cards === null || !/^[2-9TJQKA?]*$/.test(cards)) {
    throw new Error(`${name} is neither a number nor cards such as 7KA`);
  }
  return cards;
}

/** @type {(position: Position) => number} The cards that are at no seat. */
function cardsLeft({ rules, seats }) {
  const held = seats.map(({ zone, deck, next_deck = "" }) => zone + deck + next_deck).join("");
  return DECK * (rules.decks ?? Math.ceil(seats.length / 4)) - held.replaceAll("-", "").length;
}

/**
 * Reads a position's JSON far enough to draw it. Whether it is possible is for the server to say.
 * @param {string} text
 * @returns {Position}
 */
export function parse(text) {
  const { rules, seats, turn = 0, passes = 0, main, casualties = "" } = JSON.parse(text.trim());
  if (!Array.isArray(seats) || seats.length < 2 || seats.length > MAX_SEATS) {
    throw new Error(`a position has 2 to ${MAX_SEATS} seats`);
  }
  const position = {
    rules: { players: seats.length, reinforcement_decks: 1, blind_attacks: false, ...rules },
    turn,
    passes,
    main,
    casualties: pile(casualties, "casualties"),
    seats: seats.map((seat, index) => {
      const zone = symbols(String(seat?.zone));
      if (!/^[2-9TJQKA?-]{3}$/.test(zone))
        throw new Error(`seat ${index} needs a zone such as K4?`);
      const deck = pile(seat.deck ?? "", `seat ${index}’s deck`);
      const next = seat.next_deck && pile(seat.next_deck, `seat ${index}’s next deck`);
      return { zone, deck, next_deck: next || undefined, decks_left: seat.decks_left };
    }),
  };
  position.main ??= Math.max(0, cardsLeft(position) - position.casualties.length);
  if (main === 0 && casualties === "") balance(position, true);
  return position;
}

/** A fresh deal for four, for the editor to open with. */
export const example = () =>
  parse(JSON.stringify({ seats: ["K4?", "7A?", "Q2?", "95?"].map((zone) => ({ zone })) }));

/**
 * Seats more or fewer players. A new seat gets the ranks that are least in use.
 * @param {Position} position
 * @param {number} players
 * @param {string[]} ranks
 */
export function resize(position, players, ranks) {
  const { seats, rules } = position;
  seats.splice(players);
  while (seats.length < players) {
    const shown = seats.map(({ zone, deck }) => zone + deck).join("");
    const [a, b] = ranks.toSorted((x, y) => shown.split(x).length - shown.split(y).length);
    seats.push({ zone: `${a}${b}?`, deck: "" });
  }
  if (rules.decks === Math.ceil(rules.players / 4)) rules.decks = undefined;
  rules.players = players;
  position.turn = Math.min(position.turn, players - 1);
}

/**
 * Puts the cards that are at no seat into the main pile or, once that is gone, the casualties.
 * @param {Position} position
 * @param {boolean} mainPileGone
 */
export function balance(position, mainPileGone) {
  const left = Math.max(0, cardsLeft(position));
  position.main = mainPileGone ? 0 : left;
  position.casualties = mainPileGone
    ? position.casualties.replaceAll("?", "").padEnd(left, "?")
    : "";
}
