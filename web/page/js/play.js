// The screen on which a game is played or watched.

import { Animator, headline } from "./animation.js";
import * as api from "./api.js";
import { Board } from "./board.js";
import { Coach } from "./coach.js";
import { fill, h } from "./dom.js";
import { Flow } from "./flow.js";
import { Log, Note } from "./log.js";
import { Picker } from "./picker.js";
import { result } from "./result.js";
import { SPEEDS, settings, speedChoices } from "./settings.js";
import { button, enable } from "./widgets.js";
import { whose, winner, wins } from "./words.js";

/** @import { Game, Screen } from "./types.js" */

const GOAL =
  "Be the last player with a card. The higher card wins a battle, and captured cards are " +
  "your reserves for when the main pile runs out.";

/** @implements {Screen} */
class PlayScreen {
  title = "Game";
  #log = new Log();
  #note = new Note();
  #status = h("p", { class: "status" });
  /** Screen readers follow the bots in the log, so this tells only of a person's turn. */
  #announcer = h("p", { class: "unseen", role: "status" });
  #overlay = h("div");
  #skipping = false;

  /** @param {Game} game */
  constructor(game) {
    const flow = (this.flow = new Flow(game, this));
    const board = (this.board = new Board(game.seats));
    const refresh = () => this.#showControls();
    this.animator = new Animator(board, () => this.#pace());
    this.picker = new Picker(board, (move) => flow.play(move), refresh);
    this.coach = new Coach(board, refresh);
    const hint = () => this.coach.hint(() => flow.awaitsPerson);
    this.buttons = {
      hint: button("Hint", hint, { key: "H" }),
      takeBack: button("Take back", () => this.#takeBack(), { key: "U" }),
      flip: button("Flip", () => flow.play("flip"), { key: "F" }),
      pass: button("Pass", () => flow.play("pass"), { key: "P" }),
      pause: button("Pause", () => this.#watch({ paused: true, skipping: false })),
      resume: button("Watch on", () => this.#watch({ paused: false, skipping: false })),
      skip: button("Skip to the end", () => this.#watch({ paused: false, skipping: true })),
    };
    board.felt.append(this.#overlay);
    const controls = h("div", { class: "row" }, ...Object.values(this.buttons));
    const bar = h("div", { class: "bar" }, this.#status, controls);
    const links = h(
      "div",
      { class: "row links" },
      h("a", { href: `#/review/${game.id}` }, "Review the game"),
      h("a", { href: api.recordUrl(game.id), download: true }, "Download record"),
    );
    this.element = h(
      "div",
      { class: "split playing" },
      h("h1", { class: "unseen" }, "Game"),
      h("div", { class: "play-area" }, board.element, bar),
      h(
        "div",
        { class: "side" },
        this.coach.note.element,
        this.#note.element,
        h("div", { class: "panel preferences" }, this.coach.element, speedChoices()),
        this.#log.element,
        links,
      ),
      this.#announcer,
    );
    const measure = () => this.element.style.setProperty("--bar-height", `${bar.offsetHeight}px`);
    new ResizeObserver(measure).observe(bar);
    // Bots can answer within a double click, whose second half would then make another move.
    const dropRepeat = (/** @type {MouseEvent} */ event) =>
      event.detail > 1 && event.stopPropagation();
    this.element.addEventListener("click", dropRepeat, { capture: true });
  }

  open() {
    const { game } = this.flow;
    this.reset(game);
    if (game.turns > 0) return this.flow.run();
    this.#note.show("The goal", GOAL);
    this.flow.run(() => this.animator.deal());
  }

  close() {
    this.flow.closed = true;
  }

  /** @param {string} key */
  onKey(key) {
    const shortcut = Object.values(this.buttons).find(
      (control) => !control.hidden && control.ariaKeyShortcuts === key.toUpperCase(),
    );
    shortcut?.click();
    return shortcut !== undefined || this.picker.onKey(key);
  }

  /** @param {Game} game */
  reset(game) {
    const last = game.steps.at(-1);
    this.board.show(game.position);
    this.board.caption.textContent = last ? headline(last) : "";
    this.#log.hush(true);
    this.#log.show(game.steps);
    this.coach.dropHint();
    this.coach.follow(game);
  }

  /** @param {Game} game */
  async present(game) {
    this.coach.dropHint();
    this.#log.hush(this.#skipping);
    for (const step of game.steps) {
      const write = this.#log.begin(step);
      await this.animator.play(step, (line) => {
        write(line);
        if (line.kind === "rule" && !this.#skipping) this.#note.show("Good to know", line.text);
      });
    }
    this.coach.follow(game);
  }

  hurried() {
    return this.#pace() === 0;
  }

  refresh() {
    const { game, awaitsPerson, busy } = this.flow;
    this.picker.offer(game.position.turn, awaitsPerson ? game.legal : []);
    this.#showControls();
    fill(this.#overlay, !busy && game.places && result(game, game.places));
    // The keyboard's focus follows the play, but is never taken from another control.
    if (busy || !document.activeElement?.matches("body, main, .slot, [hidden]")) return;
    if (game.places) this.#overlay.querySelector("button")?.focus();
    else if (document.body.dataset.input === "keys") this.picker.focus();
  }

  #pace() {
    return this.#skipping || this.flow.closed ? 0 : (SPEEDS[settings.speed] ?? 1);
  }

  /** @param {{paused: boolean, skipping: boolean}} how */
  #watch({ paused, skipping }) {
    const hadFocus = document.activeElement === this.buttons[paused ? "pause" : "resume"];
    this.flow.paused = paused;
    this.#skipping = skipping;
    this.#showControls();
    if (hadFocus) this.buttons[paused ? "resume" : "pause"].focus();
    this.flow.run();
  }

  #takeBack() {
    this.flow.paused = this.#skipping = false;
    this.flow.takeBack();
  }

  #showControls() {
    const { game, awaitsPerson, paused } = this.flow;
    const people = game.position.seats.filter((_, seat) => !game.seats[seat].bot);
    const playing = !game.places && people.some(({ zone }) => zone !== "---");
    const watching = !game.places && !playing;
    /** @type {(move: string) => boolean} */
    const may = (move) => awaitsPerson && game.legal.some((legal) => legal.move === move);
    /** @type {[HTMLElement, shown: boolean, enabled: boolean][]} */
    const states = [
      [this.buttons.hint, playing && settings.coach, awaitsPerson],
      [this.buttons.takeBack, people.length > 0 && settings.coach, game.can_take_back],
      [this.buttons.flip, playing, may("flip")],
      [this.buttons.pass, playing, may("pass")],
      [this.buttons.pause, watching && !paused, true],
      [this.buttons.resume, !game.places && paused, true],
      [this.buttons.skip, watching, !this.#skipping],
    ];
    for (const [control, shown, enabled] of states) {
      control.hidden = !shown;
      enable(control, enabled);
    }
    const [heading, advice] = this.#prompt(watching && people.length > 0);
    fill(this.#status, h("b", {}, heading), " ", h("span", {}, advice));
    this.#status.classList.toggle("urgent", awaitsPerson);
    this.#announcer.textContent = awaitsPerson || game.places ? `${heading} ${advice}` : "";
  }

  /** @param {boolean} peopleAreOut */
  #prompt(peopleAreOut) {
    const { game, awaitsPerson, paused } = this.flow;
    if (game.places) return ["Game over.", `${wins(winner(game))}.`];
    const turn = `${whose(game.seats[game.position.turn].name)} turn.`;
    if (awaitsPerson) return [turn, game.pass_refusal ?? this.picker.advice];
    if (peopleAreOut) return ["You are out.", "Watch on, or skip to the end."];
    return [turn, paused ? "Paused." : ""];
  }
}

/** @type {(id: string) => Promise<Screen>} */
export const playScreen = async (id) => new PlayScreen(await api.game(id));
