// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome, WIN} from "../../../contracts/IGame.sol";

/// @title What every game must do, checked through its interface alone
abstract contract GameTest {
    IGame internal immutable game;

    constructor(IGame subject) {
        game = subject;
    }

    /// @dev The definition of `value`, with no pruning.
    function plainValue(uint256 position, int256 depth, int256 floor) internal view returns (int256 best) {
        Outcome result = game.outcome(position);
        if (result == Outcome.Won) return WIN + depth;
        if (result == Outcome.Lost) return -(WIN + depth);
        if (result == Outcome.Drawn) return 0;
        best = depth > 0 ? type(int256).min : game.evaluate(position);
        if (depth == floor) return best;
        uint256[] memory list = game.moves(position);
        for (uint256 i; i < list.length; ++i) {
            if (depth <= 0 && !game.isNoisy(position, list[i])) continue;
            int256 score = -plainValue(child(position, list[i]), depth - 1, floor);
            if (score > best) best = score;
        }
    }

    /// @dev `value`, `verify` and `check` give the plain answer for every move.
    function assertSearch(uint256 position, uint256 depth, uint256 extension) internal view {
        int256 best = plainValue(position, int256(depth), -int256(extension));
        assert(game.value(position, depth, extension) == best);
        uint256[] memory list = game.moves(position);
        for (uint256 i; i < list.length; ++i) {
            int256 score = -plainValue(child(position, list[i]), int256(depth) - 1, -int256(extension));
            assertVerify(position, list[i], depth, extension, abi.encode(score == best, score, best));
            for (int256 off = -1; off <= 1; ++off) {
                assertCheck(position, list[i], score + off, depth, extension, off == 0 && score == best);
            }
            if (score != best) assertCheck(position, list[i], best, depth, extension, false);
        }
    }

    function assertVerify(
        uint256 position,
        uint256 move,
        uint256 depth,
        uint256 extension,
        bytes memory answer
    ) private view {
        (bool optimal, int256 score, int256 best) = game.verify(position, move, depth, extension);
        assert(keccak256(abi.encode(optimal, score, best)) == keccak256(answer));
    }

    /// @dev With no hints, and with hints that name replies at random, legal or not.
    function assertCheck(
        uint256 position,
        uint256 move,
        int256 score,
        uint256 depth,
        uint256 extension,
        bool truth
    ) internal view {
        uint256 hints =
            uint256(keccak256(abi.encode(position, move))) & type(uint256).max / 0xff * 7;
        assert(game.check(position, move, score, depth, extension, 0) == truth);
        assert(game.check(position, move, score, depth, extension, hints) == truth);
    }

    function assertPlays(uint256 position, uint256 move, uint256 next, Outcome result) internal view {
        (uint256 played, Outcome stands) = game.play(position, move);
        assert(played == next && stands == result && !game.isNoisy(position, move));
    }

    /// @param set A bit for each legal move.
    function assertMoves(uint256 position, uint256 set) internal view {
        uint256[] memory list = game.moves(position);
        for (uint256 i; i < list.length; ++i) {
            assert(set >> list[i] & 1 == 1);
            set ^= 1 << list[i];
        }
        assert(set == 0);
    }

    function assertIllegal(uint256 position, uint256 move) internal view {
        assertEachMoveCallReverts(
            position, move, abi.encodeWithSelector(IGame.IllegalMove.selector, position, move)
        );
    }

    function assertInvalid(uint256 word) internal view {
        bytes memory reason = abi.encodeWithSelector(IGame.InvalidPosition.selector, word);
        assertReverts(abi.encodeCall(IGame.outcome, (word)), reason);
        assertReverts(abi.encodeCall(IGame.moves, (word)), reason);
        assertReverts(abi.encodeCall(IGame.evaluate, (word)), reason);
        assertReverts(abi.encodeCall(IGame.repetitionKey, (word)), reason);
        assertReverts(abi.encodeCall(IGame.value, (word, 1, 0)), reason);
        assertEachMoveCallReverts(word, 0, reason);
    }

    function assertLimits(uint8 depth, uint8 extension, uint8 enforcedDepth, uint8 enforcedExtension)
        internal
        view
    {
        Limits memory expected = Limits(depth, extension, enforcedDepth, enforcedExtension);
        assert(keccak256(abi.encode(game.limits())) == keccak256(abi.encode(expected)));
        assertOutOfRange(0, 0);
        assertOutOfRange(depth + 1, 0);
        assertOutOfRange(1, extension + 1);
    }

    function assertOutOfRange(uint256 depth, uint256 extension) private view {
        bytes memory reason = abi.encodeWithSelector(IGame.SearchOutOfRange.selector, depth, extension);
        assertReverts(abi.encodeCall(IGame.value, (game.start(), depth, extension)), reason);
        assertReverts(abi.encodeCall(IGame.verify, (game.start(), 0, depth, extension)), reason);
        assertReverts(abi.encodeCall(IGame.check, (game.start(), 0, 0, depth, extension, 0)), reason);
    }

    function assertEachMoveCallReverts(uint256 position, uint256 move, bytes memory reason) private view {
        assertReverts(abi.encodeCall(IGame.play, (position, move)), reason);
        assertReverts(abi.encodeCall(IGame.isNoisy, (position, move)), reason);
        assertReverts(abi.encodeCall(IGame.verify, (position, move, 1, 0)), reason);
        assertReverts(abi.encodeCall(IGame.check, (position, move, 0, 1, 0, 0)), reason);
    }

    function assertReverts(bytes memory data, bytes memory reason) private view {
        (bool ok, bytes memory output) = address(game).staticcall(data);
        assert(!ok && keccak256(output) == keccak256(reason));
    }

    /// @dev Where `plies` random moves lead, or the end of the game if that comes sooner.
    function walk(uint256 seed, uint256 plies) internal view returns (uint256 position) {
        position = game.start();
        for (; plies > 0 && game.outcome(position) == Outcome.Ongoing; --plies) {
            uint256[] memory list = game.moves(position);
            position = child(position, list[uint256(keccak256(abi.encode(seed, position))) % list.length]);
        }
    }

    function child(uint256 position, uint256 move) private view returns (uint256 next) {
        (next,) = game.play(position, move);
    }
}
