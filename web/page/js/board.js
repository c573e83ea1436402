// The table. It shows a position and reports clicks; it knows nothing of what is legal.

import { SUITS } from "./cards.js";
import { fill, h, svg } from "./dom.js";
import { Pile, Seat } from "./seat.js";
import { RANKS, SLOTS, attackOf } from "./words.js";

/** @import { Occupant, Position, Spot } from "./types.js" */
/** @import { Slot } from "./seat.js" */
/** @typedef {{move: string, mover: number, kind: "best" | "played"}} Mark */

// A wide table is a grid of three rows and six columns.
const [LEFT, RIGHT, TOP] = ["2 / 1 / 3 / 3", "2 / 5 / 3 / 7", "1 / 3 / 2 / 5"];
const [LOW_LEFT, LOW_RIGHT] = ["3 / 1 / 4 / 3", "3 / 5 / 4 / 7"];
const TOP_TWO = ["1 / 1 / 2 / 4", "1 / 4 / 2 / 7"];
const TOP_THREE = ["1 / 1 / 2 / 3", TOP, "1 / 5 / 2 / 7"];

/** Where one to seven opponents sit, clockwise. A larger table is a plain list. */
const RINGS = [
  [TOP],
  TOP_TWO,
  [LEFT, TOP, RIGHT],
  [LEFT, ...TOP_TWO, RIGHT],
  [LEFT, ...TOP_THREE, RIGHT],
  [LOW_LEFT, LEFT, ...TOP_TWO, RIGHT, LOW_RIGHT],
  [LOW_LEFT, LEFT, ...TOP_THREE, RIGHT, LOW_RIGHT],
];

/**
 * On a narrow table the opponents form an arch of two columns.
 * @param {number} index
 * @param {number} opponents
 */
function narrowArea(index, opponents) {
  const offset = index - (opponents - 1) / 2;
  const row = Math.floor(Math.abs(offset)) + 1;
  return `${row} / ${offset > 0 ? 2 : 1} / ${row + 1} / ${offset < 0 ? 2 : 3}`;
}

export class Board {
  main = new Pile("Main pile");
  casualties = new Pile("Casualties");
  caption = h("p", { class: "caption", "aria-hidden": "true" });
  /** Where the cards drawn in a tie are laid. */
  stage = h("div", { class: "stage", "aria-hidden": "true" });
  /** @type {(slot: Slot) => void} */
  onChoose = () => {};
  /** @type {Mark[]} */
  #marks = [];
  #arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });

  /**
   * @param {Occupant[]} occupants
   * @param {number} [near] The seat at the bottom; by default, the first person's.
   */
  constructor(
    occupants,
    near = Math.max(
      0,
      occupants.findIndex(({ bot }) => !bot),
    ),
  ) {
    this.seats = occupants.map((occupant, seat) => new Seat(seat, occupant));
    this.slots = this.seats.flatMap((seat) => seat.slots);
    for (const slot of this.slots) slot.element.onclick = () => this.onChoose(slot);

    const opponents = [...this.seats.slice(near + 1), ...this.seats.slice(0, near)];
    const ring = RINGS[opponents.length - 1];
    opponents.forEach(({ element }, index) => {
      element.style.setProperty("--wide", ring?.[index] ?? "auto");
      element.style.setProperty("--narrow", narrowArea(index, opponents.length));
    });
    this.seats[near].element.classList.add("near");
    this.casualties.element.classList.add("casualties");
    const piles = [this.main, this.casualties].map(({ element, name }) =>
      h("div", { class: "labelled" }, element, h("small", { "aria-hidden": "true" }, name)),
    );
    this.felt = h(
      "div",
      {
        class: `felt ${ring ? "ring" : "crowd"}`,
        "data-players": occupants.length,
        "--rows": Math.ceil(opponents.length / 2),
      },
      ...opponents.map(({ element }) => element),
      h("div", { class: "centre" }, ...piles, this.caption, this.stage),
      this.seats[near].element,
      this.#arrows,
    );
    this.element = h("section", { class: "board", "aria-label": "Table" }, this.felt);
    new ResizeObserver(() => this.#drawArrows()).observe(this.felt);
  }

  /** @param {Spot} spot */
  slot({ seat, slot }) {
    return this.seats[seat].slots[SLOTS.indexOf(slot)];
  }

  /**
   * @param {Spot} spot
   * @param {string} symbol
   */
  put(spot, symbol) {
    const slot = this.slot(spot);
    slot.hold(symbol, this.freeSuit(symbol, spot.seat + SLOTS.indexOf(spot.slot)));
    return slot;
  }

  /**
   * A suit in which `rank` is not on the table already, if there is one.
   * @param {string} rank
   * @param {number} variety Any number; it decides between the free suits.
   */
  freeSuit(rank, variety) {
    const free = SUITS.filter(
      (suit) => !this.slots.some((slot) => slot.symbol === rank && slot.suit === suit),
    );
    const suits = free.length ? free : SUITS;
    return suits[(variety + RANKS.indexOf(rank) + 1) % suits.length];
  }

  /** @param {Position} position */
  show(position) {
    position.seats.forEach((cards, seat) => {
      this.seats[seat].show(cards, seat === position.turn);
      this.seats[seat].slots.forEach(({ symbol, spot }, index) => {
        if (symbol !== cards.zone[index]) this.put(spot, cards.zone[index]);
      });
    });
    this.main.set(position.main);
    this.casualties.set(position.casualties.length);
  }

  /** @param {number[]} chances By seat; none hides them. */
  showChances(chances) {
    this.seats.forEach((seat, index) => seat.showChance(chances[index]));
  }

  /**
   * Points out moves: an attack with an arrow, any other with a word beside its seat.
   * @param {Mark[]} marks
   */
  mark(...marks) {
    this.#marks = marks;
    for (const { bubble } of this.seats) fill(bubble);
    for (const { move, mover, kind } of marks) {
      if (!attackOf(move, mover)) this.seats[mover].bubble.append(h("b", { class: kind }, move));
    }
    this.#drawArrows();
  }

  #drawArrows() {
    const arrows = this.#marks.map(({ move, mover, kind }) => {
      const attack = attackOf(move, mover);
      return attack && this.#arrow(attack.from, attack.to, kind);
    });
    fill(this.#arrows, ...arrows);
  }

  /** @type {(from: Spot, to: Spot, kind: string) => SVGElement} */
  #arrow(from, to, kind) {
    const origin = this.#arrows.getBoundingClientRect();
    const [start, end] = [from, to].map((spot) => {
      const { x, y, width, height } = this.slot(spot).element.getBoundingClientRect();
      return { x: x + width / 2 - origin.x, y: y + height / 2 - origin.y, width };
    });
    const [dx, dy, unit] = [end.x - start.x, end.y - start.y, end.width / 14];
    const [tail, tip] = [start.width * 0.35, Math.hypot(dx, dy) - end.width * 0.3];
    const neck = tip - 4.5 * unit;
    return svg("path", {
      class: kind,
      d: `M${tail} ${-unit}H${neck}v${-2 * unit}L${tip} 0L${neck} ${3 * unit}V${unit}H${tail}z`,
      transform: `translate(${start.x} ${start.y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
    });
  }
}
