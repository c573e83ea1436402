// The review: step through a game, with its chances, its costliest moves and its luck.

import { Animator } from "./animation.js";
import * as api from "./api.js";
import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { editorAddress } from "./editor.js";
import { SPEEDS, settings } from "./settings.js";
import { againstBots, openPlayOn } from "./setup.js";
import { button, dot, enable, field, once, panel, select } from "./widgets.js";
import { capital, percent, points, winner, wins } from "./words.js";

/** @import { Reviewed, Screen, TurnReview } from "./types.js" */

const MOST_MISTAKES = 5;
/** A smaller cost would be written as 0.0 points. */
const LEAST_COST = 0.0005;

/** @type {(change: number) => HTMLElement} */
function changeCell(change) {
  if (Math.abs(change) < LEAST_COST) return h("td", {}, points(0));
  const [kind, sign] = change > 0 ? ["gain", "+"] : ["loss", "−"];
  return h("td", { class: kind }, sign + points(Math.abs(change)));
}

/** @param {Reviewed} reviewed */
function ledger({ game, review }) {
  const headings = ["Player", "Luck", "Play", "Errors"];
  const rows = review.seats.map(({ luck, skill, cost }, seat) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, dot(seat), game.seats[seat].name),
      ...[luck, skill, -cost].map(changeCell),
    ),
  );
  return panel(
    "Luck and skill",
    h(
      "table",
      { class: "ledger" },
      h("thead", {}, h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)))),
      h("tbody", {}, ...rows),
    ),
    h(
      "small",
      {},
      "In points of the chance to win. Luck is what the cards did to it, and play is what " +
        "everybody’s choices did. Errors adds up the cost of a player’s own moves.",
    ),
  );
}

/** @implements {Screen} */
class ReviewScreen {
  title = "Review";
  /** The board shows the position after this many turns, and points out the next move. */
  #turns = 0;
  #animation = Promise.resolve();
  /** How many seeks are waiting for the board. */
  #seeks = 0;
  #comment = h("div", { class: "panel comment", "aria-live": "polite" });
  #mistakes = h("ol", { class: "mistakes" });
  #edit = h("a", {}, "Edit position");

  /** @param {Reviewed} reviewed */
  constructor(reviewed) {
    const { game, review } = (this.reviewed = reviewed);
    this.positions = [game.start, ...game.steps.map(({ after }) => after)];
    this.chances = [review.start, ...review.turns.map(({ chances }) => chances)];
    this.featured = Math.max(
      0,
      game.seats.findIndex(({ bot }) => !bot),
    );
    this.board = new Board(game.seats);
    this.animator = new Animator(this.board, () =>
      this.#seeks > 1 ? 0 : 0.6 * (SPEEDS[settings.speed] ?? 1),
    );
    this.chart = new Chart(this.chances, (turns) => this.#seek(turns));
    this.slider = h("input", { type: "range", max: game.turns, "aria-label": "Turn" });
    this.slider.oninput = () => this.#seek(Number(this.slider.value));
    this.playOn = button(
      "Play on from here",
      once(() => this.#playOn()),
      { kind: "primary" },
    );
    const stepper = h(
      "div",
      { class: "stepper" },
      button("«", () => this.onKey("Home"), { name: "First turn" }),
      button("‹", () => this.onKey("ArrowLeft"), { name: "Previous turn" }),
      this.slider,
      button("›", () => this.onKey("ArrowRight"), { name: "Next turn" }),
      button("»", () => this.onKey("End"), { name: "Last turn" }),
    );
    const players = select(
      game.seats.map(({ name }, seat) => [`${seat}`, name]),
      `${this.featured}`,
      (seat) => this.#feature(Number(seat)),
    );
    this.element = h(
      "div",
      { class: "split" },
      h("h1", { class: "unseen" }, this.title),
      h(
        "div",
        { class: "play-area" },
        this.board.element,
        h("div", { class: "bar" }, stepper, this.playOn),
      ),
      h(
        "div",
        { class: "side" },
        panel("Chances to win", this.chart.element),
        this.#comment,
        panel("Costliest moves", field("Made by", players), this.#mistakes),
        ledger(reviewed),
        h(
          "div",
          { class: "row links" },
          h("a", { href: `#/game/${game.id}` }, game.places ? "Result" : "Back to the game"),
          this.#edit,
          h("a", { href: api.recordUrl(game.id), download: true }, "Download"),
        ),
      ),
    );
  }

  open() {
    this.#feature(this.featured);
    this.#show();
  }

  /** @param {string} key */
  onKey(key) {
    const target = {
      Home: 0,
      ArrowLeft: this.#turns - 1,
      ArrowRight: this.#turns + 1,
      End: Infinity,
    }[key];
    if (target !== undefined) this.#seek(target, key === "ArrowRight");
    return target !== undefined;
  }

  /**
   * @param {number} turns
   * @param {boolean} [animated] For a single step forward.
   */
  #seek(turns, animated = false) {
    const { steps } = this.reviewed.game;
    const step = animated && steps[this.#turns];
    this.#turns = Math.max(0, Math.min(steps.length, turns));
    this.#seeks += 1;
    this.#animation = this.#animation.then(async () => {
      if (step && this.#seeks === 1) await this.animator.play(step, () => {});
      this.#seeks -= 1;
      this.#show();
    });
  }

  #show() {
    const { board, reviewed } = this;
    const turns = this.#turns;
    const verdict = reviewed.review.turns.at(turns);
    const isOver = !verdict && reviewed.game.places !== null;
    board.show(this.positions[turns]);
    board.showChances(this.chances[turns]);
    board.caption.textContent = verdict ? `Turn ${turns + 1} of ${reviewed.game.turns}` : "";
    board.mark(...this.#marks());
    this.chart.point(turns);
    this.slider.value = `${turns}`;
    this.slider.ariaValueText = verdict ? `Turn ${turns + 1}` : "The end";
    this.#edit.href = editorAddress(this.positions[turns]);
    this.#edit.hidden = isOver;
    enable(this.playOn, !isOver);
    const ending = isOver ? `${wins(winner(reviewed.game))}.` : "The game stands here.";
    fill(this.#comment, ...(verdict ? this.#remarks() : [h("b", {}, ending)]));
    for (const mistake of this.#mistakes.querySelectorAll("button")) {
      mistake.ariaCurrent = mistake.value === `${turns}` ? "true" : null;
    }
  }

  /** @param {TurnReview} turn */
  #isCostly({ cost, exact }) {
    return cost >= this.reviewed.least_costs[exact ? "exact" : "estimate"];
  }

  /** @returns {import("./board.js").Mark[]} */
  #marks() {
    const verdict = this.reviewed.review.turns.at(this.#turns);
    if (!verdict) return [];
    const { seat: mover, move, best } = verdict;
    const played = /** @type {const} */ ({ move, mover, kind: "played" });
    return this.#isCostly(verdict) ? [played, { move: best, mover, kind: "best" }] : [played];
  }

  #remarks() {
    const { game, review, actions } = this.reviewed;
    const verdict = review.turns[this.#turns];
    const { seat, cost, judgement, win_probability } = verdict;
    const { best, reason } = actions[this.#turns];
    const { name, bot } = game.seats[seat];
    const story = game.steps[this.#turns].lines.filter(({ kind }) => kind === "story");
    const better =
      `Better was to ${best}: ` +
      `${percent(win_probability + cost, 1)} to win instead of ${percent(win_probability, 1)}.`;
    const label = cost < LEAST_COST ? "best move" : judgement;
    return [
      h("b", {}, dot(seat), ` Turn ${this.#turns + 1}`, label && ` · ${capital(label)}`),
      h("p", {}, story.map(({ text }) => text).join(" ")),
      this.#isCostly(verdict) && h("p", { class: "better" }, better),
      this.#isCostly(verdict) && h("p", {}, bot ? `The coach to ${name}: “${reason}”` : reason),
    ];
  }

  /** @param {number} seat */
  #feature(seat) {
    const { review, actions } = this.reviewed;
    this.featured = seat;
    const worst = [...review.turns.entries()]
      .filter(([, turn]) => turn.seat === seat && this.#isCostly(turn))
      .sort(([, a], [, b]) => b.cost - a.cost)
      .slice(0, MOST_MISTAKES);
    const rows = worst.map(([turns, { cost }]) => {
      const visit = () => {
        this.#seek(turns);
        this.board.element.scrollIntoView({ block: "nearest" });
      };
      const row = h(
        "button",
        { type: "button", value: turns, onclick: visit },
        h("span", {}, `Turn ${turns + 1}: ${actions[turns].played}`),
        h("b", {}, `−${points(cost)}`),
        h("small", {}, `Better: ${actions[turns].best}. ${actions[turns].reason}`),
      );
      return h("li", {}, row);
    });
    fill(
      this.#mistakes,
      ...(rows.length ? rows : [h("li", {}, "None: no move was clearly worse than the best.")]),
    );
    this.chart.feature(
      seat,
      worst.map(([turns]) => turns),
    );
  }

  /** The featured player's seat goes to a person, if no seat has one yet. */
  #playOn() {
    const { id, seats } = this.reviewed.game;
    const hasPerson = seats.some(({ bot }) => !bot);
    const [person] = againstBots(1);
    const seated = seats.map((seat, index) =>
      !hasPerson && index === this.featured ? person : { ...seat },
    );
    return openPlayOn(seated, { game: { id, turns: this.#turns } });
  }
}

/** @type {(id: string) => Promise<Screen>} */
export const reviewScreen = async (id) => new ReviewScreen(await api.review(id));
