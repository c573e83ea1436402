// The position editor: copy a real table, and ask the coach.

import * as api from "./api.js";
import { Board } from "./board.js";
import { heldCard } from "./cards.js";
import * as draft from "./draft.js";
import { fill, h } from "./dom.js";
import { againstBots, houseRules, openPlayOn } from "./setup.js";
import * as ui from "./widgets.js";
import { RANKS, SLOTS, capital, cardName, count, percent } from "./words.js";

/** @import { Slot } from "./seat.js" */
/** @import { Analysis, Position, Screen } from "./types.js" */

const MOST_MOVES = 6;
const MOST_PASSES = 999;

/** @type {(position: Position) => string} */
export const editorAddress = (position) =>
  `#/editor/${encodeURIComponent(JSON.stringify(position))}`;

/**
 * Seats go by their numbers here, as they do in the JSON and in the server's answers.
 * @type {(seat: number) => string}
 */
const nameOf = (seat) => `Seat ${seat}`;

/** @implements {Screen} */
class EditorScreen {
  title = "Position editor";
  #table = h("div", { class: "table-frame" });
  #answer = h("div", { class: "answer", "aria-live": "polite" });
  #fields = h("div", { class: "fields" });
  #mainPileGone = false;
  /** Counts the edits, so that an answer about an earlier position is dropped. */
  #edits = 0;

  /**
   * @param {Position} position
   * @param {number} maxPlayers
   */
  constructor(position, maxPlayers) {
    this.position = position;
    this.maxPlayers = maxPlayers;
    this.board = this.#newBoard();
    const actions = h(
      "div",
      { class: "row" },
      ui.button("JSON", () => this.#openText()),
      ui.button(
        "Play from here",
        ui.once(() => this.#playOn()),
      ),
      ui.button(
        "Ask the coach",
        ui.once(() => this.#ask()),
        { kind: "primary" },
      ),
    );
    const status = h("p", { class: "status" }, h("span", {}, "Pick any card to change it."));
    this.element = h(
      "div",
      { class: "split" },
      h("h1", { class: "unseen" }, this.title),
      h("div", { class: "play-area" }, this.#table, h("div", { class: "bar" }, status, actions)),
      h("div", { class: "side" }, this.#answer, ui.panel("Position", this.#fields)),
    );
    this.#load(position);
  }

  /** @param {Position} position */
  #load(position) {
    this.position = position;
    this.#mainPileGone = position.main === 0;
    const size = ui.numberInput(
      position.seats.length,
      [2, Math.max(this.maxPlayers, position.seats.length)],
      (players) => {
        draft.resize(position, players, RANKS);
        seat();
        this.#edited();
      },
    );
    const bySeat = h("div", { class: "fields" });
    const seat = () => {
      this.board = this.#newBoard();
      fill(bySeat, ...this.#seatFields());
    };
    const passes = ui.numberInput(position.passes, [0, MOST_PASSES], (value) => {
      position.passes = value;
      this.#edited();
    });
    const rules = houseRules(position.rules, () => {
      fill(bySeat, ...this.#seatFields());
      this.#edited();
    });
    const gone = ui.toggle("The main pile is gone", this.#mainPileGone, (checked) => {
      this.#mainPileGone = checked;
      this.#edited();
    });
    fill(
      this.#fields,
      h("div", { class: "row" }, ui.field("Players", size), ui.field("Passes in a row", passes)),
      bySeat,
      gone,
      h("details", {}, h("summary", {}, "House rules"), h("div", { class: "fields" }, ...rules)),
    );
    seat();
    this.#show();
  }

  #newBoard() {
    const board = new Board(
      this.position.seats.map((_, seat) => ({ name: nameOf(seat), bot: null })),
    );
    board.onChoose = (slot) => this.#openCards(slot);
    fill(this.#table, board.element);
    return board;
  }

  #seatFields() {
    const { position } = this;
    const names = position.seats.map(
      (_, seat) => /** @type {[string, string]} */ ([`${seat}`, nameOf(seat)]),
    );
    const turn = ui.select(names, `${position.turn}`, (seat) => {
      position.turn = Number(seat);
      this.#edited();
    });
    const further = position.rules.reinforcement_decks - 1;
    const decks = position.seats.map((cards, seat) => {
      const deck = this.#pileField(
        `${nameOf(seat)}’s deck`,
        cards.deck,
        (pile) => (cards.deck = pile),
      );
      if (further === 0) {
        cards.next_deck = cards.decks_left = undefined;
        return deck;
      }
      const next = this.#pileField(
        "Next deck",
        cards.next_deck ?? "",
        (pile) => (cards.next_deck = pile),
      );
      const left = ui.numberInput(cards.decks_left, [0, further], (value) => {
        cards.decks_left = value;
        this.#edited();
      });
      return h("div", { class: "row whole" }, deck, next, ui.field("Decks left", left));
    });
    return [
      ui.field("To move", turn),
      h("div", { class: "decks" }, ...decks),
      h(
        "small",
        {},
        "Give a deck’s size (12), or its cards with a ? for each unknown one (K 9 ? ?).",
      ),
    ];
  }

  /** @type {(label: string, cards: string, change: (cards: string) => void) => HTMLElement} */
  #pileField(label, cards, change) {
    // Digits alone mean a size, so cards that are all digits are written with commas.
    const text = /^\?+$/.test(cards)
      ? `${cards.length}`
      : cards.replace(/^\d+$/, (digits) => [...digits, ""].join(","));
    const input = h("input", { value: text, placeholder: "0", autocapitalize: "characters" });
    input.oninput = () => {
      const typed = input.value.trim();
      try {
        change(draft.pile(/^\d+$/.test(typed) ? Number(typed) : typed, label));
        input.setCustomValidity("");
      } catch (error) {
        input.setCustomValidity(ui.explain(error));
      }
      this.#edited();
    };
    return ui.field(label, input);
  }

  /** @param {Slot} slot */
  #openCards({ spot, owner }) {
    const cards = this.position.seats[spot.seat];
    const options = [...RANKS, "?", "-"].map((symbol) => {
      const choose = () => {
        cards.zone = [...cards.zone].with(SLOTS.indexOf(spot.slot), symbol).join("");
        this.#edited();
        dialog.close();
      };
      const picture = symbol === "-" ? h("span", { class: "holder" }, "Empty") : heldCard(symbol);
      return h(
        "button",
        { type: "button", "aria-label": cardName(symbol), onclick: choose },
        picture,
      );
    });
    const dialog = ui.openDialog(
      `${owner}’s card`,
      h("div", { class: "card-choices" }, ...options),
    );
  }

  #openText() {
    const text = h("textarea", { rows: 9, spellcheck: "false" }, JSON.stringify(this.position));
    const load = () => this.#load(draft.parse(text.value));
    ui.openForm("Position as JSON", "Load", load, ui.field("Copy it, or paste another", text));
  }

  #edited() {
    draft.balance(this.position, this.#mainPileGone);
    this.#show();
  }

  #show() {
    const { board, position } = this;
    this.#edits += 1;
    board.show(position);
    board.mark();
    board.showChances([]);
    for (const slot of board.slots) slot.offer({ kind: "open", effect: "change it" });
    fill(this.#answer);
    if (location.hash.startsWith("#/editor"))
      history.replaceState(null, "", editorAddress(position));
  }

  /** The server's answer, or nothing once the reason is shown. */
  async #analyze() {
    const edits = this.#edits;
    const invalid = /** @type {HTMLInputElement | null} */ (
      this.#fields.querySelector("input:invalid")
    );
    if (invalid) return void invalid.reportValidity();
    try {
      const analysis = await api.analyze(this.position);
      if (edits === this.#edits) return analysis;
    } catch (error) {
      fill(
        this.#answer,
        ui.panel("That cannot be", h("p", { class: "problem" }, ui.explain(error))),
      );
    }
  }

  async #ask() {
    const analysis = await this.#analyze();
    if (!analysis) return;
    this.board.mark({ move: analysis.moves[0].move, mover: this.position.turn, kind: "best" });
    this.board.showChances(analysis.win_chances);
    fill(this.#answer, this.#verdict(analysis));
    this.#answer.scrollIntoView({ block: "nearest" });
  }

  /** @param {Analysis} analysis */
  #verdict({ hint, moves, basis }) {
    const rows = moves
      .slice(0, MOST_MOVES)
      .map(({ action, win_probability }) =>
        h("li", {}, capital(action), h("b", {}, percent(win_probability, 1))),
      );
    const rest = moves.length - rows.length;
    return ui.panel(
      "The coach says",
      h(
        "p",
        {},
        hint?.text ?? `Best is to ${moves[0].action}, on average over what the piles could hold.`,
      ),
      h("ol", { class: "moves" }, ...rows),
      h("small", {}, rest > 0 && `And ${count(rest, "other move")}. `, basis),
    );
  }

  async #playOn() {
    const position = (await this.#analyze())?.position;
    if (position) await openPlayOn(againstBots(position.seats.length, position.turn), { position });
  }
}

/** @type {(encoded: string) => Promise<Screen>} */
export async function editorScreen(encoded) {
  const position = encoded ? draft.parse(decodeURIComponent(encoded)) : draft.example();
  return new EditorScreen(position, (await api.options()).max_players);
}
