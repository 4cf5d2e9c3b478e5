// A board is made with {viewer, owner, onMove}, and is read-only without `onMove`. Its `show` takes:
//   frame   the position, and the side to move
//   last    the move that led to it, and `wrong` if that was a false claim
//   legal   the moves that may be made now
//   advice  a move to point out, and the side whose move it is

import { chess } from "./chess.js";
import { fingers } from "./fingers.js";
import { generic } from "./generic.js";
import { tictactoe } from "./tictactoe.js";

const BOARDS = new Map(Object.entries({ chess, fingers, tictactoe }));

export function createBoard(game, options) {
  const kind = BOARDS.has(game.name) ? game.name : "generic";
  return { kind, ...(BOARDS.get(kind) ?? generic).create(options) };
}

/** A game's rules, for someone with a board in front of them. */
export const rulesOf = (game) => BOARDS.get(game.name)?.rules ?? game.instructions;

/** A picture of a game. */
export function picture(game) {
  const board = createBoard(game, { viewer: 0, owner: "Your" });
  board.show({ frame: { ...game.start, position: BOARDS.get(game.name)?.sample ?? game.start.position } });
  board.element.ariaHidden = "true";
  return board.element;
}
