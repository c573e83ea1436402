// Starting a game: who sits where, the house rules and the seed.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { settings } from "./settings.js";
import { dot, field, numberInput, openForm, toggle } from "./widgets.js";
import { capital } from "./words.js";

/** @import { Bot, Occupant, Options, Rules, Start } from "./types.js" */

const GROUPS = { level: "Levels", custom: "Your own", baseline: "Baselines" };
const MAX_NAME = 40;

/** @type {(seats: Occupant[], start: Start, seed?: string) => Promise<void>} */
export async function startGame(seats, start, seed) {
  const { id } = await api.create(seats, start, seed);
  location.hash = `#/game/${id}`;
}

/**
 * A person in one seat, and bots of the chosen level in the others.
 * @type {(players: number, person?: number) => Occupant[]}
 */
export const againstBots = (players, person = 0) =>
  Array.from({ length: players }, (_, seat) => ({
    name: "",
    bot: seat === person ? null : settings.level,
  }));

/**
 * Other numbers of players take their own standard number of decks.
 * @type {(rules: Rules, players: number) => Rules}
 */
export const forPlayers = (rules, players) => ({
  ...rules,
  players,
  decks: players === rules.players ? rules.decks : undefined,
});

/** @type {(occupant: Occupant, seat: number, bots: Bot[]) => HTMLElement} */
function seatRow(occupant, seat, bots) {
  const groups = Object.entries(GROUPS).flatMap(([group, label]) => {
    const options = bots
      .filter((bot) => bot.group === group)
      .map(({ name, about }) => h("option", { value: name, title: about }, capital(name)));
    return options.length ? [h("optgroup", { label }, ...options)] : [];
  });
  const person = h("option", {}, "Person");
  person.value = "";
  const who = h("select", { "aria-label": `Player ${seat + 1}` }, person, ...groups);
  if (occupant.bot && !bots.some(({ name }) => name === occupant.bot))
    occupant.bot = settings.level;
  who.value = occupant.bot ?? "";
  who.onchange = () => (occupant.bot = who.value || null);
  const name = h("input", {
    "aria-label": `Name of player ${seat + 1}`,
    placeholder: "Name (optional)",
    maxlength: MAX_NAME,
    value: occupant.name,
  });
  name.oninput = () => (occupant.name = name.value);
  return h("li", {}, dot(seat), who, name);
}

/**
 * Fields that edit `rules` in place.
 * @param {Rules} rules
 * @param {() => void} [changed]
 */
export function houseRules(rules, changed = () => {}) {
  /** @type {(changes: Partial<Rules>) => void} */
  const change = (changes) => {
    Object.assign(rules, changes);
    changed();
  };
  const decks = numberInput(rules.decks, [1, 50], (decks) => change({ decks: decks || undefined }));
  decks.required = false;
  decks.placeholder = "Standard";
  const reinforcements = numberInput(rules.reinforcement_decks, [1, 9], (reinforcement_decks) =>
    change({ reinforcement_decks }),
  );
  return [
    h("div", { class: "row" }, field("Decks", decks), field("Reinforcement decks", reinforcements)),
    toggle("Face-down cards may attack", rules.blind_attacks, (blind_attacks) =>
      change({ blind_attacks }),
    ),
  ];
}

/**
 * @param {Options} options
 * @param {number} players
 */
export function openCustomGame({ bots, rules: defaults, max_players }, players) {
  const rules = { ...defaults, players };
  // A standard number of decks is left open, so that it follows the number of players.
  if (defaults.decks === Math.ceil(defaults.players / 4)) rules.decks = undefined;
  const seats = againstBots(max_players);
  const list = h("ol", { class: "seat-list" });
  const seated = () => seats.slice(0, rules.players);
  const showSeats = () => fill(list, ...seated().map((seat, index) => seatRow(seat, index, bots)));
  const size = numberInput(players, [2, max_players], (players) => {
    rules.players = players;
    showSeats();
  });
  const seed = h("input", { inputmode: "numeric", placeholder: "Random" });
  showSeats();
  openForm(
    "Custom game",
    "Deal",
    () => startGame(seated(), { deal: rules }, seed.value.trim() || undefined),
    h("div", { class: "row" }, field("Players", size), field("Seed", seed)),
    list,
    h("h3", {}, "House rules"),
    ...houseRules(rules),
  );
}

/**
 * Asks who is to play from a position that is already set.
 * @param {Occupant[]} seats
 * @param {Start} start
 */
export async function openPlayOn(seats, start) {
  const { bots } = await api.options();
  openForm(
    "Play on from here",
    "Play",
    () => startGame(seats, start),
    h("p", {}, "This starts a new game, with every card that is not known dealt at random."),
    h("ol", { class: "seat-list" }, ...seats.map((seat, index) => seatRow(seat, index, bots))),
  );
}
