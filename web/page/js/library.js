// The list of saved games, and opening a record file.

import * as api from "./api.js";
import { h } from "./dom.js";
import { button, field, numberInput, once, openForm, toast } from "./widgets.js";
import { capital, count, winner, wins } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Screen, Summary } from "./types.js" */

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Summary} game */
function lineUp({ seats }) {
  const people = seats.filter(({ bot }) => !bot).map(({ name }) => name);
  const levels = new Set(seats.flatMap(({ bot }) => (bot ? [capital(bot)] : [])));
  return [people, [...levels]]
    .filter((side) => side.length)
    .map((side) => side.join(", "))
    .join(" against ");
}

/** @type {(game: Summary, ...actions: Child[]) => HTMLElement} */
export function gameRow(game, ...actions) {
  const state = game.places ? wins(winner(game)) : `Turn ${game.turns + 1}`;
  const when = new Date(1000 * game.updated);
  const facts = [count(game.seats.length, "player"), state, isNaN(+when) ? "" : dates.format(when)];
  const [screen, verb] = game.places ? ["review", "Review"] : ["game", "Continue"];
  const open = h("a", { class: "button", href: `#/${screen}/${game.id}` }, verb);
  return h(
    "li",
    {},
    h("div", {}, h("b", {}, lineUp(game)), h("small", {}, facts.join(" · "))),
    h("div", { class: "row" }, open, ...actions),
  );
}

/** @param {string} id */
function deleteButton(id) {
  const remove = async () => {
    await api.remove(id);
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const ask = () =>
    openForm("Delete this game?", "Delete", remove, h("p", {}, "This cannot be undone."));
  return button("Delete", ask, { kind: "quiet" });
}

/** @type {(file: File, number?: number) => Promise<void>} */
async function openRecord(file, number) {
  const { id, games, warning } = await api.upload(file, number).catch((error) => {
    throw new Error(`Cannot open ${file.name}: ${error.message}`);
  });
  if (id) {
    location.hash = `#/review/${id}`;
    if (warning) toast(`In ${file.name}, ${warning}`);
    return;
  }
  let chosen = 1;
  const input = numberInput(chosen, [1, games], (value) => (chosen = value));
  openForm(
    "Which game?",
    "Review",
    () => openRecord(file, chosen),
    field(`Game, 1 to ${games}`, input),
  );
}

/** @returns {Promise<Screen>} */
export async function libraryScreen() {
  const { games, unreadable } = await api.library();
  const picker = h("input", { type: "file", hidden: true });
  picker.onchange = once(() => {
    const file = picker.files?.[0];
    // Or choosing the same file again, once it is mended, would go unnoticed.
    return file && openRecord(file).finally(() => (picker.value = ""));
  });
  const rows = games.map((game) =>
    gameRow(
      game,
      h("a", { class: "button quiet", href: api.recordUrl(game.id), download: true }, "Download"),
      deleteButton(game.id),
    ),
  );
  const problems = unreadable.map(({ id, error }) =>
    h("li", {}, h("div", { class: "problem" }, capital(error)), deleteButton(id)),
  );
  const element = h(
    "div",
    { class: "page" },
    h(
      "div",
      { class: "heading" },
      h("h1", {}, "Games"),
      button("Open a record file", () => picker.click()),
      picker,
    ),
    rows.length + problems.length > 0
      ? h("ul", { class: "games panel" }, ...rows, ...problems)
      : h("p", { class: "panel" }, "No games yet. ", h("a", { href: "#/" }, "Play one"), "."),
  );
  return { title: "Games", element };
}
