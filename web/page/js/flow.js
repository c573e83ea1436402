// Keeps a game going: sends one request at a time, and has the bots move when it is their turn.

import * as api from "./api.js";
import { sleep } from "./dom.js";
import { toast } from "./widgets.js";

/** @import { Game } from "./types.js" */

/**
 * @typedef {object} Display
 * @property {(game: Game) => void} reset Shows a game afresh, from all of its steps.
 * @property {(game: Game) => Promise<void>} present Acts out a game's new steps.
 * @property {() => void} refresh Brings the controls up to date.
 * @property {() => boolean} hurried Whether bots' moves are wanted in bulk.
 */

const RETRY_MS = 1500;
const STALE = 409;

export class Flow {
  busy = false;
  paused = false;
  closed = false;
  /** @type {(() => Promise<void>) | null} */
  #queued = null;

  /**
   * @param {Game} game
   * @param {Display} display
   */
  constructor(game, display) {
    this.game = game;
    this.display = display;
  }

  get botToMove() {
    const { places, seats, position } = this.game;
    return !places && seats[position.turn].bot !== null;
  }

  get awaitsPerson() {
    return !this.busy && !this.game.places && !this.botToMove;
  }

  /** @param {string} move */
  play(move) {
    if (this.awaitsPerson) this.run(() => this.#accept(api.play(this.game, move)));
  }

  takeBack() {
    this.run(async () => {
      await api.takeBack(this.game);
      await this.#reload();
    });
  }

  /**
   * Does `task` as soon as the turn in progress is over, and then lets the bots move.
   * @param {() => Promise<void>} [task]
   */
  async run(task) {
    this.#queued = task ?? this.#queued;
    if (this.busy) return;
    this.busy = true;
    for (let next; (next = this.#next());) {
      this.display.refresh();
      await next().catch((error) => this.#recover(error));
    }
    this.busy = false;
    this.display.refresh();
  }

  #next() {
    const queued = this.#queued;
    this.#queued = null;
    if (this.closed) return null;
    if (queued || this.paused || !this.botToMove) return queued;
    return () => this.#accept(api.advance(this.game, this.display.hurried()));
  }

  /** @param {Promise<Game>} answer */
  async #accept(answer) {
    const game = await answer;
    await this.display.present(game);
    this.game = game;
  }

  async #reload() {
    this.game = await api.game(this.game.id);
    this.display.reset(this.game);
  }

  /**
   * Catches up with the server after a failed request, waiting for it if it is restarting.
   * @param {unknown} error
   */
  async #recover(error) {
    while (!this.closed) {
      const status = error instanceof api.ApiError ? error.status : -1;
      if (status !== STALE) toast(error);
      if (status !== STALE && status !== 0) {
        this.paused = this.botToMove;
        return;
      }
      if (status === 0) await sleep(RETRY_MS);
      try {
        await this.#reload();
        return toast("");
      } catch (next) {
        error = next;
      }
    }
  }
}
