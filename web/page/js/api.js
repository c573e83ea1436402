// The server's routes.

/** @import * as T from "./types.js" */

export class ApiError extends Error {
  /**
   * @param {number} status 0 if the server could not be reached.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [init]
 * @returns {Promise<any>}
 */
async function request(path, init) {
  const unreachable = () => {
    throw new ApiError(0, "The server does not answer. Is peace serve still running?");
  };
  const response = await fetch(`api/${path}`, init).catch(unreachable);
  const body = await response.json().catch(unreachable);
  if (!response.ok) throw new ApiError(response.status, body.error);
  return body;
}

/**
 * @param {string} path
 * @param {object} body
 */
function post(path, body) {
  const headers = { "content-type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** @type {() => Promise<T.Options>} */
export const options = () => request("options");

/** @type {() => Promise<T.Library>} */
export const library = () => request("games");

/** @type {(seats: T.Occupant[], start: T.Start, seed?: string) => Promise<{id: string}>} */
export const create = (seats, start, seed) => post("games", { seats, start, seed });

/** @type {(id: string) => Promise<T.Game>} */
export const game = (id) => request(`games/${id}`);

/** @type {(id: string) => Promise<unknown>} */
export const remove = (id) => request(`games/${id}`, { method: "DELETE" });

/** @type {(game: T.Game, move: string) => Promise<T.Game>} */
export const play = ({ id, revision }, move) => post(`games/${id}/move`, { revision, move });

/** @type {(game: T.Game, all: boolean) => Promise<T.Game>} */
export const advance = ({ id, revision }, all) => post(`games/${id}/advance`, { revision, all });

/** @type {(game: T.Game) => Promise<T.Game>} */
export const takeBack = ({ id, revision }) => post(`games/${id}/take-back`, { revision });

/** @type {(id: string) => Promise<T.Outlook>} */
export const outlook = (id) => request(`games/${id}/outlook`);

/** @type {(id: string) => Promise<T.Advice>} */
export const hint = (id) => request(`games/${id}/hint`);

/** @type {(id: string) => Promise<T.Reviewed>} */
export const review = (id) => request(`games/${id}/review`);

/** @type {(position: T.Position) => Promise<T.Analysis>} */
export const analyze = (position) => post("analysis", position);

/** @type {(file: File, number?: number) => Promise<T.Uploaded>} */
export const upload = (body, number) => {
  const query = new URLSearchParams({ name: body.name, ...(number ? { game: `${number}` } : {}) });
  return request(`records?${query}`, { method: "POST", body });
};

/** @type {(id: string) => string} */
export const recordUrl = (id) => `api/games/${id}/record`;
