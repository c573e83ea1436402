// The coach's panel. The chances and the hint come from one search, which deepens on a person's turn.

import * as api from "./api.js";
import { counter } from "./counter.js";
import { fill, h } from "./dom.js";
import { forfeitRemark } from "./ledger.js";
import { Note } from "./log.js";
import { isAbort, report } from "./notices.js";
import { remember, settings } from "./settings.js";
import { seatColour, toggle } from "./widgets.js";
import { percent } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Advice, Game, Occupant } from "./types.js" */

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

/** @type {(advice: Advice, game: Game, deepens: boolean) => string} */
function basis({ exact, settled }, { position }, deepens) {
  if (exact && position.seats.filter((seat) => seat.zone !== "---").length > 2)
    return "These chances are exact, if everybody plays perfectly: to win, and failing that for place.";
  if (exact) return "These chances are exact, for perfect play.";
  return deepens && !settled
    ? "These chances are still sharpening…"
    : "These chances are estimates.";
}

export class Coach {
  #chances = h("div", { class: "chances" });
  #counter = h("div", { class: "counter", role: "region", "aria-label": "Cards", tabindex: 0 });
  #body = h(
    "div",
    { class: "coach" },
    this.#chances,
    h("details", {}, h("summary", {}, "Card counter"), this.#counter),
  );
  /** @type {Game | undefined} The game as it is shown. */
  #game;
  /** @type {Advice | undefined} The latest about that game. */
  #advice;
  /** @type {AbortController | undefined} */
  #search;
  #wantsHint = false;

  /**
   * @param {Board} board
   * @param {AbortSignal} left
   * @param {() => void} onChange Called when the coach is switched, or a hint is dismissed.
   */
  constructor(board, left, onChange) {
    this.board = board;
    this.left = left;
    this.note = new Note(() => {
      this.#dropHint();
      onChange();
    });
    this.note.element.classList.add("hint");
    const control = toggle("Coach", settings.coach, (coach) => {
      remember({ coach });
      if (this.#game) this.follow(this.#game);
      onChange();
    });
    control.append(h("small", {}, "chances, hints, take-backs"));
    this.element = h("div", {}, control, this.#body);
  }

  /** Stops thinking, because the game is about to change. */
  rest() {
    this.#search?.abort();
    this.#search = this.#advice = undefined;
    this.#dropHint();
  }

  /** @param {Game} game */
  follow(game) {
    this.rest();
    this.#game = game;
    this.#body.hidden = !settings.coach || game.places !== null;
    if (this.#body.hidden) this.board.showChances([]);
    else this.#think(game);
  }

  hint() {
    this.#wantsHint = true;
    if (!this.#search && this.#game) this.#think(this.#game);
    this.#showHint();
  }

  /** @param {Game} game */
  async #think(game) {
    const search = (this.#search = new AbortController());
    // The bots get the processor while it is their turn.
    const deepens = !game.seats[game.position.turn].bot;
    try {
      for await (const advice of api.advice(game.id, AbortSignal.any([search.signal, this.left]))) {
        if (advice.revision !== game.revision) {
          if (deepens)
            throw new Error("The game has moved on in another window. Reload to see it.");
          return;
        }
        this.#advice = advice;
        this.board.showChances(advice.win_chances, advice.exact);
        const words = h("small", {}, basis(advice, game, deepens));
        fill(this.#chances, chanceBar(game.seats, advice.win_chances), words, forfeitRemark(game));
        fill(this.#counter, counter(game.seats, advice.cards));
        this.#showHint();
        if (!deepens) return;
      }
    } catch (error) {
      if (isAbort(error) || search.signal.aborted) return;
      // Unless a hint is awaited, the game's own requests report what is wrong.
      if (this.#wantsHint) report(error);
      this.rest();
    }
  }

  #showHint() {
    if (!this.#wantsHint || !this.#game) return;
    const hint = this.#advice?.settled && this.#advice.hint;
    this.note.show("Hint", hint ? hint.text : "Thinking…");
    if (hint) this.board.mark({ move: hint.move, mover: this.#game.position.turn, kind: "best" });
  }

  #dropHint() {
    if (this.#wantsHint) this.board.mark();
    this.#wantsHint = false;
    this.note.clear();
  }
}
