// The game in plain words, and the notes that explain it.

import { fill, h } from "./dom.js";
import { button, panel, seatColour } from "./widgets.js";

/** @import { Line, Step } from "./types.js" */

export class Log {
  #turns = h("ol", { "aria-label": "Turns" });
  #scroller = h(
    "div",
    { class: "log", role: "log", "aria-label": "Log", tabindex: 0 },
    this.#turns,
  );
  #scrollPending = false;
  element = panel("Log", this.#scroller);

  constructor() {
    this.element.classList.add("log-panel");
    new ResizeObserver(() => this.#scrollToEnd()).observe(this.#scroller);
  }

  /**
   * Starts a turn, and returns the function that adds its lines.
   * @param {Step} step
   * @returns {(line: Line) => void}
   */
  begin(step) {
    const turn = h("li", { "--colour": seatColour(step.seat) });
    this.#turns.append(turn);
    return ({ kind, text }) => {
      turn.append(h("span", { class: kind }, text), " ");
      this.#scrollToEnd();
    };
  }

  /** @param {Step[]} steps */
  show(steps) {
    fill(this.#turns);
    for (const step of steps) step.lines.forEach(this.begin(step));
  }

  /** @param {boolean} quiet Whether screen readers should leave new lines unread. */
  hush(quiet) {
    this.#scroller.ariaLive = quiet ? "off" : "polite";
  }

  #scrollToEnd() {
    if (this.#scrollPending) return;
    this.#scrollPending = true;
    requestAnimationFrame(() => {
      this.#scrollPending = false;
      this.#scroller.scrollTop = this.#scroller.scrollHeight;
    });
  }
}

/** One message at a time, which stays until it is dismissed or replaced. */
export class Note {
  element = h("div", { class: "note", "aria-live": "polite" });

  /**
   * @param {string} title
   * @param {string} text
   */
  show(title, text) {
    const dismiss = button("×", () => this.clear(), { kind: "quiet close", name: "Dismiss" });
    fill(this.element, h("b", {}, title), h("p", {}, text), dismiss);
  }

  clear() {
    fill(this.element);
  }
}
