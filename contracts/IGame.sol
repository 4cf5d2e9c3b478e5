// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

// The score of a game won with no depth left. Every evaluation is nearer to zero than any win or loss.
int256 constant WIN = 30000;

/// @notice How a position stands for the side to move.
enum Outcome {
    Ongoing,
    Won,
    Lost,
    Drawn
}

/// @notice The searches that a game accepts.
struct Limits {
    uint8 maxDepth;
    uint8 maxExtension;
    // The deepest search whose worst case fits in one transaction of 16,777,216 gas.
    uint8 enforcedDepth;
    uint8 enforcedExtension;
}

/// @notice The score of a finished game for the side to move, with `depth` (which may be negative) left.
function finalScore(Outcome outcome, int256 depth) pure returns (int256) {
    unchecked {
        if (outcome == Outcome.Drawn) return 0;
        return outcome == Outcome.Won ? WIN + depth : -(WIN + depth);
    }
}

/// @title The rules of a two-sided game of perfect information, and its verifier
/// @notice A position is one word and a move is a number below 2^32. Scores are from the side to move.
/// @dev The arena assumes, and cannot check, that a game has no state, that the sides alternate, that an
/// unfinished position has a legal move, and that |evaluate| < WIN - maxExtension. A game that breaks these
/// harms only the bots and players who chose it.
interface IGame {
    error InvalidPosition(uint256 position);
    error IllegalMove(uint256 position, uint256 move);
    error SearchOutOfRange(uint256 depth, uint256 extension);

    /// @notice The position that every match starts from.
    function start() external view returns (uint256 position);

    /// @notice The position after `move` and how it stands. Reverts if the move is illegal or the game over.
    function play(uint256 position, uint256 move) external view returns (uint256 next, Outcome result);

    /// @notice How `position` stands for the side to move.
    function outcome(uint256 position) external view returns (Outcome);

    /// @notice The legal moves, in no promised order. A finished position has none.
    function moves(uint256 position) external view returns (uint256[] memory);

    /// @notice The estimate that scores an unfinished position where a search ends.
    function evaluate(uint256 position) external view returns (int256);

    /// @notice Whether the extension follows `move`. Reverts if the move is illegal.
    function isNoisy(uint256 position, uint256 move) external view returns (bool);

    /// @notice Equal for positions that count as repeats. Zero if the game has no repetition rule.
    function repetitionKey(uint256 position) external view returns (uint256);

    /// @notice The depths and extensions that the functions below, and bots, may use.
    function limits() external view returns (Limits memory);

    /// @notice The minimax value of `position`.
    function value(uint256 position, uint256 depth, uint256 extension) external view returns (int256);

    /// @notice Whether `move` is optimal, with its score and the best score of any move.
    function verify(uint256 position, uint256 move, uint256 depth, uint256 extension)
        external
        view
        returns (bool optimal, int256 score, int256 best);

    /// @notice Whether `move` is optimal and scores exactly `score`. Cheaper than `verify`.
    /// @param hints Moves to try first, or zero. Hints change the gas and never the answer.
    function check(
        uint256 position,
        uint256 move,
        int256 score,
        uint256 depth,
        uint256 extension,
        uint256 hints
    ) external view returns (bool);
}
