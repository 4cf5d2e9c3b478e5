// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome, finalScore} from "./IGame.sol";

/// @title The depth-limited alpha-beta search that defines "optimal" for every game
/// @notice With remaining depth d and extension Q:
///
///     value(p, d) =  finalScore(outcome(p), d)                              if the game is over
///                    max over legal m of -value(play(p, m), d - 1)          if d > 0
///                    max(evaluate(p), the same over noisy moves only)       if -Q < d <= 0
///                    evaluate(p)                                            if d == -Q
///
/// @dev A game supplies the hooks at the end of this file. They work on a "node": a position in whichever
/// one-word form the game searches fastest.
abstract contract Verifier is IGame {
    int256 internal constant INFINITY = type(int16).max;

    /// @inheritdoc IGame
    function play(uint256 position, uint256 move)
        external
        pure
        virtual
        returns (uint256 next, Outcome result)
    {
        uint256 child = _play(_loadForMove(position, move), move);
        return (_store(child), _outcome(child));
    }

    /// @inheritdoc IGame
    function outcome(uint256 position) external pure returns (Outcome) {
        return _outcome(_load(position));
    }

    /// @inheritdoc IGame
    function moves(uint256 position) external pure returns (uint256[] memory list) {
        uint256 node = _load(position);
        if (_outcome(node) == Outcome.Ongoing) return _moves(node);
    }

    /// @inheritdoc IGame
    function evaluate(uint256 position) external pure returns (int256) {
        return _evaluate(_load(position));
    }

    /// @inheritdoc IGame
    function isNoisy(uint256 position, uint256 move) external pure returns (bool) {
        return _isNoisy(_loadForMove(position, move), move);
    }

    /// @inheritdoc IGame
    function repetitionKey(uint256 position) external pure returns (uint256) {
        return _repetitionKey(_load(position));
    }

    /// @inheritdoc IGame
    function value(uint256 position, uint256 depth, uint256 extension) external pure returns (int256) {
        (int256 d, int256 floor) = _range(depth, extension);
        return _search(_load(position), d, floor, -INFINITY, INFINITY);
    }

    /// @inheritdoc IGame
    function verify(uint256 position, uint256 move, uint256 depth, uint256 extension)
        external
        pure
        returns (bool optimal, int256 score, int256 best)
    {
        (int256 d, int256 floor) = _range(depth, extension);
        uint256 node = _loadForMove(position, move);
        score = -_search(_play(node, move), d - 1, floor, -INFINITY, INFINITY);
        best = _search(node, d, floor, score, INFINITY);
        return (best == score, score, best);
    }

    /// @inheritdoc IGame
    function check(
        uint256 position,
        uint256 move,
        int256 score,
        uint256 depth,
        uint256 extension,
        uint256 hints
    ) external pure returns (bool) {
        (int256 d, int256 floor) = _range(depth, extension);
        uint256 node = _loadForMove(position, move);
        if (score <= -INFINITY || score >= INFINITY) return false;
        // The move scores at least `score`, and no move scores more.
        return _atMost(_play(node, move), d - 1, floor, -score, hints >> 128)
            && _atMost(node, d, floor, score, uint128(hints));
    }

    /// @inheritdoc IGame
    function limits() public pure virtual returns (Limits memory);

    /// @dev value(node, depth), clamped to [alpha, beta]. `floor` is -Q.
    function _search(uint256 node, int256 depth, int256 floor, int256 alpha, int256 beta)
        private
        pure
        returns (int256)
    {
        unchecked {
            Outcome result = _outcome(node);
            if (result != Outcome.Ongoing) return _clamp(finalScore(result, depth), alpha, beta);
            if (depth > 0) {
                (int256 low, int256 high) = _bounds(node, depth);
                if (low >= beta) return beta;
                if (high <= alpha) return alpha;
                if (low > alpha) alpha = low;
                if (high < beta) beta = high;
            } else {
                alpha = _clamp(_evaluate(node), alpha, beta);
                if (depth == floor) return alpha;
            }
            if (alpha == beta) return alpha;

            uint256[] memory list = _candidates(node, depth);
            uint256 mark = _memoryMark();
            for (uint256 i; i < list.length; ++i) {
                alpha = -_search(_play(node, list[i]), depth - 1, floor, -beta, -alpha);
                if (alpha == beta) break;
                _release(mark);
            }
            return alpha;
        }
    }

    /// @dev Whether value(node, depth) <= bound. Byte m of `hints` is zero, or one more than a reply that is
    /// said to hold move m to the bound. That reply is searched first and never believed.
    function _atMost(uint256 node, int256 depth, int256 floor, int256 bound, uint256 hints)
        private
        pure
        returns (bool)
    {
        unchecked {
            if (hints == 0 || depth < 2 || _outcome(node) != Outcome.Ongoing) {
                return _search(node, depth, floor, bound, bound + 1) == bound;
            }
            uint256[] memory list = _candidates(node, depth);
            for (uint256 i; i < list.length; ++i) {
                uint256 child = _play(node, list[i]);
                uint256 hint = hints >> 8 * list[i] & 0xff;
                bool held = hint != 0 && _isLegal(child, hint - 1)
                    && _search(_play(child, hint - 1), depth - 2, floor, bound, bound + 1) == bound;
                if (!held && _search(child, depth - 1, floor, -bound - 1, -bound) != -bound) return false;
            }
            return true;
        }
    }

    function _clamp(int256 score, int256 low, int256 high) private pure returns (int256) {
        return score < low ? low : score > high ? high : score;
    }

    function _range(uint256 depth, uint256 extension) private pure returns (int256, int256) {
        Limits memory most = limits();
        if (depth == 0 || depth > most.maxDepth || extension > most.maxExtension) {
            revert SearchOutOfRange(depth, extension);
        }
        return (int256(depth), -int256(extension));
    }

    function _loadForMove(uint256 position, uint256 move) private pure returns (uint256 node) {
        node = _load(position);
        if (!_isLegal(node, move)) revert IllegalMove(position, move);
    }

    // Memory is priced by the square of its size, so a finished branch gives back what it took.
    function _memoryMark() private pure returns (uint256 mark) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mark := mload(0x40)
        }
    }

    function _release(uint256 mark) private pure {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0x40, mark)
        }
    }

    // Hooks that every game supplies.

    /// @dev The node for `position`. Must revert with InvalidPosition for a word that is not a position.
    function _load(uint256 position) internal pure virtual returns (uint256 node);

    function _outcome(uint256 node) internal pure virtual returns (Outcome);

    /// @dev The legal moves of an unfinished node.
    function _moves(uint256 node) internal pure virtual returns (uint256[] memory);

    /// @dev The node after a legal move.
    function _play(uint256 node, uint256 move) internal pure virtual returns (uint256);

    function _evaluate(uint256 node) internal pure virtual returns (int256);

    // Hooks with defaults.

    /// @dev The inverse of `_load`, for `play`.
    function _store(uint256 node) internal pure virtual returns (uint256 position) {
        return node;
    }

    /// @dev Whether the game goes on and `move`, which may be any number, is legal.
    function _isLegal(uint256 node, uint256 move) internal pure virtual returns (bool) {
        if (_outcome(node) != Outcome.Ongoing) return false;
        uint256[] memory list = _moves(node);
        for (uint256 i; i < list.length; ++i) {
            if (list[i] == move) return true;
        }
        return false;
    }

    /// @dev Whether a legal move is noisy. A game that has such moves also overrides `_candidates`.
    function _isNoisy(uint256, uint256) internal pure virtual returns (bool) {
        return false;
    }

    function _repetitionKey(uint256) internal pure virtual returns (uint256) {
        return 0;
    }

    /// @dev Proved limits on the value of an unfinished node at a depth above zero: low <= value <= high.
    function _bounds(uint256, int256) internal pure virtual returns (int256 low, int256 high) {
        return (-INFINITY, INFINITY);
    }

    /// @dev The moves to search, likeliest first: at depth <= 0 only noisy ones. A game may leave out a
    /// move only where it can prove that one of the others scores at least as much.
    function _candidates(uint256 node, int256 depth) internal pure virtual returns (uint256[] memory list) {
        if (depth > 0) return _moves(node);
    }
}
