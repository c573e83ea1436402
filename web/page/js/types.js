// The shapes of what the server sends. Only the type checker reads this file.

/**
 * @typedef {object} Rules
 * @property {number} players
 * @property {number} [decks]
 * @property {number} reinforcement_decks
 * @property {boolean} blind_attacks
 */

/**
 * @typedef {object} SeatCards
 * @property {string} zone
 * @property {string} deck
 * @property {string} [next_deck]
 * @property {number} [decks_left]
 * @property {number} [place]
 */

/**
 * @typedef {object} Position
 * @property {Rules} rules
 * @property {number} turn
 * @property {number} passes
 * @property {number} main
 * @property {string} casualties
 * @property {SeatCards[]} seats
 */

/** @typedef {{name: string, bot: string | null}} Occupant */
/** @typedef {{seat: number, slot: string}} Spot */
/** @typedef {Spot & {card: string}} Fighter */
/** @typedef {"main_pile" | "deck"} Source */

/**
 * @typedef {{type: "passed", seat: number}
 *   | {type: "flipped"} & Fighter
 *   | {type: "attacked", attacker: Fighter, defender: Fighter}
 *   | {type: "tied", card: string}
 *   | {type: "drew_for_tie", seat: number, card: string, from: Source}
 *   | {type: "fought_on", seat: number, card: string}
 *   | {type: "battle_won", winner: Fighter, loser: Fighter, spoils: string, to: string}
 *   | {type: "replaced", from: Source} & Fighter
 *   | {type: "deck_renewed", seat: number, cards: number}
 *   | {type: "left_empty" | "main_pile_gone" | "went_out" | "game_won"}} GameEvent
 */

/** @typedef {{event: number, kind: "story" | "rule", text: string}} Line */

/**
 * @typedef {object} Step
 * @property {number} seat
 * @property {string} move
 * @property {GameEvent[]} events
 * @property {Line[]} lines
 * @property {Position} after
 */

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {number} updated
 * @property {Rules} rules
 * @property {Occupant[]} seats
 * @property {number} turns
 * @property {number[] | null} places
 * @property {number[]} forfeits
 */

/** @typedef {"win" | "tie" | "loss" | "unknown"} Outcome */
/** @typedef {{move: string, outcome: Outcome | null}} LegalMove */

/**
 * @typedef {object} GameState
 * @property {number} revision
 * @property {string | null} seed
 * @property {Position} start
 * @property {Position} position
 * @property {LegalMove[]} legal
 * @property {string | null} pass_refusal
 * @property {boolean} can_take_back
 * @property {Step[]} steps After a change, only the new ones.
 */

/** @typedef {Summary & GameState} Game */
/** @typedef {{games: Summary[], unreadable: {id: string, error: string}[]}} Library */
/** @typedef {{name: string, group: "level" | "baseline" | "custom", about: string}} Bot */
/** @typedef {{bots: Bot[], rules: Rules, max_players: number}} Options */
/** @typedef {{deal: Rules} | {position: Position} | {game: {id: string, turns: number}}} Start */
/** @typedef {{id: string | null, games: number, warning: string | null}} Uploaded */

/** @typedef {{rank: string, unseen: number, in_decks: number[], casualties: number}} RankCount */
/** @typedef {{revision: number, win_chances: number[], cards: RankCount[]}} Outlook */
/** @typedef {{move: string, text: string}} Hint */
/** @typedef {{revision: number, win_chances: number[], hint: Hint | null}} Advice */

/**
 * @typedef {object} Analysis
 * @property {Hint | null} hint None if some cards were not given.
 * @property {{move: string, action: string, win_probability: number}[]} moves
 * @property {number[]} win_chances
 * @property {boolean} exact
 * @property {string} basis How far to trust the figures, as a sentence.
 * @property {Position} position One way to fill in the cards that were not given.
 */

/**
 * @typedef {object} TurnReview
 * @property {number} seat
 * @property {string} move
 * @property {number} win_probability
 * @property {string} best
 * @property {number} cost
 * @property {string | null} judgement
 * @property {boolean} exact Whether the cost is that under perfect play.
 * @property {number[]} chances By seat, after the turn.
 */

/** @typedef {{luck: number, skill: number, cost: number}} SeatReview */
/** @typedef {{start: number[], turns: TurnReview[], seats: SeatReview[]}} Review */
/** @typedef {{played: string, best: string, reason: string | null}} Actions */
/** @typedef {{exact: number, estimate: number}} LeastCosts Of a move that is called costly. */
/** @typedef {{game: Game, review: Review, actions: Actions[], least_costs: LeastCosts}} Reviewed */

/**
 * A screen's content. `onKey` says whether it used the key.
 * @typedef {object} Screen
 * @property {string} title
 * @property {HTMLElement} element
 * @property {(key: string) => boolean} [onKey]
 * @property {() => void} [open] Called once the element is on the page.
 * @property {() => void} [close]
 */

export {};
