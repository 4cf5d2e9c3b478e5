// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Outcome} from "../../../contracts/IGame.sol";

/// @dev 1 or 0, with no jump: each jump on an unknown would double the paths that Halmos follows.
function bit(bool condition) pure returns (uint256 one) {
    assembly {
        one := condition
    }
}

/// @dev `condition == 1 ? a : b`, with no jump.
function pick(uint256 condition, uint256 a, uint256 b) pure returns (uint256) {
    unchecked {
        return a & 0 - condition | b & condition - 1;
    }
}

/// @title Tic-tac-toe a cell and a line at a time
/// @dev Yes and no are 1 and 0.
library PlainGrid {
    /// @dev Line `n` in the order of Grid's lanes, lowest first.
    function line(uint256 n) internal pure returns (uint256[3] memory cells) {
        if (n == 0) return [uint256(2), 4, 6];
        if (n == 1) return [uint256(0), 4, 8];
        if (n < 5) return [4 - n, 7 - n, 10 - n];
        return [21 - 3 * n, 22 - 3 * n, 23 - 3 * n];
    }

    function count(uint256 cells) internal pure returns (uint256 total) {
        unchecked {
            for (uint256 cell; cell < 9; ++cell) {
                total += cells >> cell & 1;
            }
        }
    }

    function stonesOn(uint256 cells, uint256 n) internal pure returns (uint256 total) {
        unchecked {
            uint256[3] memory three = line(n);
            for (uint256 i; i < 3; ++i) {
                total += cells >> three[i] & 1;
            }
        }
    }

    function hasLine(uint256 cells) internal pure returns (uint256 found) {
        for (uint256 n; n < 8; ++n) {
            found |= bit(stonesOn(cells, n) == 3);
        }
    }

    function linesFreeOf(uint256 cells) internal pure returns (uint256 total) {
        unchecked {
            for (uint256 n; n < 8; ++n) {
                total += bit(stonesOn(cells, n) == 0);
            }
        }
    }

    function weights(uint256 mine, uint256 theirs) internal pure returns (uint256 word) {
        for (uint256 n; n < 8; ++n) {
            word |= bit(stonesOn(theirs, n) == 0) << stonesOn(mine, n) << 12 * n;
        }
    }

    function oToMove(uint256 position) internal pure returns (uint256) {
        return bit(count(position) != count(position >> 9));
    }

    function mover(uint256 position) internal pure returns (uint256 cells) {
        return pick(oToMove(position), position >> 9, position) & 0x1ff;
    }

    function other(uint256 position) internal pure returns (uint256 cells) {
        return pick(oToMove(position), position, position >> 9) & 0x1ff;
    }

    function isValid(uint256 position) internal pure returns (uint256) {
        unchecked {
            (uint256 x, uint256 o) = (position & 0x1ff, position >> 9 & 0x1ff);
            uint256 alternated = bit(count(x) == count(o)) | bit(count(x) == count(o) + 1);
            return bit(position < 2 ** 18) & bit(x & o == 0) & alternated & ~hasLine(mover(position));
        }
    }

    /// @dev An Outcome, as a number.
    function outcome(uint256 position) internal pure returns (uint256) {
        (uint256 x, uint256 o) = (position & 0x1ff, position >> 9 & 0x1ff);
        uint256 unwon = pick(bit(x | o == 0x1ff), uint256(Outcome.Drawn), uint256(Outcome.Ongoing));
        return pick(hasLine(x) | hasLine(o), uint256(Outcome.Lost), unwon);
    }

    function isLegal(uint256 position, uint256 move) internal pure returns (uint256) {
        uint256 taken = (position | position >> 9) >> move & 1;
        return bit(move < 9) & bit(outcome(position) == uint256(Outcome.Ongoing)) & ~taken;
    }

    function play(uint256 position, uint256 move) internal pure returns (uint256) {
        return position | pick(oToMove(position), 2 ** 9, 1) << move;
    }

    function evaluate(uint256 position) internal pure returns (int256) {
        return int256(linesFreeOf(other(position))) - int256(linesFreeOf(mover(position)));
    }

    /// @dev The form in which TicTacToe searches a position.
    function node(uint256 position) internal pure returns (uint256) {
        return node(position, count(position | position >> 9));
    }

    function node(uint256 position, uint256 stones) internal pure returns (uint256) {
        uint256 mine = pick(stones % 2, position >> 9, position);
        uint256 theirs = pick(stones % 2, position, position >> 9);
        return position | stones << 24 | weights(mine, theirs) << 32 | weights(theirs, mine) << 128;
    }
}

/// @title The finger game, case by case
library PlainHands {
    uint256 private constant THUMB = 1;
    uint256 private constant INDEX = 2;
    uint256 private constant PINKY = 4;

    function count(uint256 hand) internal pure returns (uint256) {
        if (hand == 0) return 0;
        if (hand == THUMB || hand == INDEX || hand == PINKY) return 1;
        return hand == THUMB | INDEX | PINKY ? 3 : 2;
    }

    function isValid(uint256 position) internal pure returns (bool) {
        if (position >= 64) return false;
        (uint256 mine, uint256 theirs) = (count(position % 8), count(position / 8));
        if (mine == 1) return theirs == 1 || theirs == 2;
        if (mine == 2) return theirs == 2 || theirs == 3;
        return mine == 3 && theirs == 3;
    }

    function outcome(uint256 position) internal pure returns (Outcome) {
        (uint256 mine, uint256 theirs) = (position % 8, position / 8);
        if (count(mine) + count(theirs) > 2) return Outcome.Ongoing;
        if (beats(mine, theirs)) return Outcome.Won;
        return beats(theirs, mine) ? Outcome.Lost : Outcome.Drawn;
    }

    function beats(uint256 a, uint256 b) internal pure returns (bool) {
        return a == THUMB && b == INDEX || a == INDEX && b == PINKY || a == PINKY && b == THUMB;
    }

    function isLegal(uint256 position, uint256 move) internal pure returns (bool) {
        return move < 3 && outcome(position) == Outcome.Ongoing && position / 8 & finger(move) != 0;
    }

    function play(uint256 position, uint256 move) internal pure returns (uint256) {
        return position / 8 - finger(move) + position % 8 * 8;
    }

    function finger(uint256 move) internal pure returns (uint256) {
        return move == 0 ? THUMB : move == 1 ? INDEX : PINKY;
    }
}
