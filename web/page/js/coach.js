// The coach's panel: chances to win, hints and the card counter.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { Note } from "./log.js";
import { remember, settings } from "./settings.js";
import { dot, seatColour, toast, toggle } from "./widgets.js";
import { percent, rankLabel } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Child } from "./dom.js" */
/** @import { Game, Occupant, RankCount } from "./types.js" */

/** @type {(seats: Occupant[], chances: number[]) => HTMLElement} */
function chanceBar(seats, chances) {
  const spoken = seats.map(({ name }, seat) => `${name} ${percent(chances[seat])}`).join(", ");
  const shares = chances.map((chance, seat) =>
    h("span", { "--colour": seatColour(seat), "--share": chance }),
  );
  const label = `Chances to win: ${spoken}`;
  return h(
    "div",
    { class: "chance-bar", role: "img", "aria-label": label, title: label },
    ...shares,
  );
}

/** @type {(seats: Occupant[], cards: RankCount[]) => HTMLElement} */
function counter(seats, cards) {
  /** @type {(heading: Child[], of: (rank: RankCount) => number) => HTMLElement} */
  const row = (heading, of) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, ...heading),
      ...cards.map(of).map((n) => h("td", { class: n === 0 && "none" }, String(n))),
    );
  const ranks = cards.map(({ rank }) => h("th", { scope: "col" }, rankLabel(rank)));
  return h(
    "table",
    {},
    h("caption", {}, "Cards not yet seen, in each deck, and gone"),
    h("thead", {}, h("tr", {}, h("td"), ...ranks)),
    h(
      "tbody",
      {},
      row(["Unseen"], ({ unseen }) => unseen),
      ...seats.map(({ name }, seat) => row([dot(seat), name], ({ in_decks }) => in_decks[seat])),
      row(["Gone"], ({ casualties }) => casualties),
    ),
  );
}

export class Coach {
  note = new Note();
  #chances = h("div");
  #counter = h("div", { class: "counter" });
  #body = h(
    "div",
    { class: "coach" },
    this.#chances,
    h("details", {}, h("summary", {}, "Card counter"), this.#counter),
  );
  /** @type {Game | undefined} The game as it is shown; answers about any other are dropped. */
  #game;

  /**
   * @param {Board} board
   * @param {() => void} onToggle
   */
  constructor(board, onToggle) {
    this.board = board;
    this.note.element.classList.add("hint");
    const control = toggle("Coach", settings.coach, (coach) => {
      remember({ coach });
      this.dropHint();
      if (this.#game) this.follow(this.#game);
      onToggle();
    });
    control.append(h("small", {}, "chances, hints, take-backs"));
    this.element = h("div", {}, control, this.#body);
  }

  /** @param {Game} game */
  async follow(game) {
    this.#game = game;
    this.#body.hidden = !settings.coach;
    if (!settings.coach) return this.board.showChances([]);
    // The game's own requests report a server that has gone.
    const outlook = await api.outlook(game.id).catch(() => null);
    if (outlook?.revision !== this.#game.revision || !settings.coach) return;
    this.#showChances(game.seats, outlook.win_chances);
    fill(this.#counter, counter(game.seats, outlook.cards));
  }

  /** @param {() => boolean} stillWanted */
  async hint(stillWanted) {
    const game = this.#game;
    if (!game) return;
    this.note.show("Hint", "Thinking…");
    try {
      const { revision, hint, win_chances } = await api.hint(game.id);
      if (!hint || revision !== this.#game?.revision || !stillWanted() || !settings.coach)
        return this.note.clear();
      this.note.show("Hint", hint.text);
      this.#showChances(game.seats, win_chances);
      this.board.mark({ move: hint.move, mover: game.position.turn, kind: "best" });
    } catch (error) {
      this.note.clear();
      toast(error);
    }
  }

  /** @type {(seats: Occupant[], chances: number[]) => void} */
  #showChances(seats, chances) {
    this.board.showChances(chances);
    fill(this.#chances, chanceBar(seats, chances));
  }

  dropHint() {
    this.note.clear();
    this.board.mark();
  }
}
