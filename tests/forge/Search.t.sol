// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../contracts/IGame.sol";
import {deploy} from "./support/Deploy.sol";
import {Tree} from "./support/Tree.sol";
import {vm} from "./support/Vm.sol";

/// @dev The search against the definition of `value`, on random trees with ties, extensions and bounds.
contract SearchTest {
    Tree private tree;

    function setUp() public {
        tree = Tree(deploy("Tree", "Tree.sol:Tree"));
    }

    function test_valueAndVerify_followTheDefinition(uint256 seed) public {
        (uint256 root, uint8 depth, uint8 extension) = _search(seed);
        int256 value = tree.plainValue(root, int8(depth), int8(extension));
        vm.assertEq(tree.value(root, depth, extension), value);
        for (uint256 move; move < tree.moveCount(root); ++move) {
            int256 expected = tree.plainScore(root, move, int8(depth), int8(extension));
            (bool optimal, int256 score, int256 best) = tree.verify(root, move, depth, extension);
            vm.assertEq(abi.encode(optimal, score, best), abi.encode(expected == value, expected, value));
        }
    }

    function test_check_acceptsExactlyTheTrueClaimsWhateverTheHints(uint256 seed) public {
        (uint256 root, uint8 depth, uint8 extension) = _search(seed);
        int256 value = tree.plainValue(root, int8(depth), int8(extension));
        // Each byte is no hint or one of the replies 0 to 2, which may be illegal.
        uint256 hints = uint256(keccak256(abi.encode(root))) & type(uint256).max / 255 * 3;
        for (uint256 move; move < tree.moveCount(root); ++move) {
            int256 score = tree.plainScore(root, move, int8(depth), int8(extension));
            int256[4] memory claims = [score - 1, score, score + 1, value];
            for (uint256 i; i < claims.length; ++i) {
                bool truth = claims[i] == score && score == value;
                vm.assertEq(tree.check(root, move, claims[i], depth, extension, 0), truth);
                vm.assertEq(tree.check(root, move, claims[i], depth, extension, hints), truth);
            }
        }
    }

    function test_check_isCheaperWithTheBestRepliesThanWithIllegalOnes() public {
        (uint256 misled, uint256 hinted) = (0, 0);
        for (uint256 seed; seed < 24; ++seed) {
            uint256 root = tree.plant(seed);
            (uint256 move, int256 value) = _best(root, 4);
            (uint256 child,) = tree.play(root, move);
            uint256 hints = _replies(root, 4) | _replies(child, 3) << 128;
            uint256 start = gasleft();
            vm.assertTrue(tree.check(root, move, value, 4, 0, type(uint256).max));
            uint256 middle = gasleft();
            vm.assertTrue(tree.check(root, move, value, 4, 0, hints));
            (misled, hinted) = (misled + start - middle, hinted + middle - gasleft());
        }
        vm.assertTrue(hinted < misled * 9 / 10, "hints saved less than a tenth");
    }

    /// @dev Illegal replies all cost the same, so any other cost shows that a reply was searched.
    function test_check_triesAHintExactlyWhenItIsLegalForItsMove() public {
        for (uint256 seed; seed < 8; ++seed) {
            uint256 root = tree.plant(seed);
            (uint256 move, int256 value) = _best(root, 3);
            (uint256 child,) = tree.play(root, move);
            uint256 ignored = _checkGas(root, move, value, type(uint256).max);
            for (uint256 slot; slot < 32; ++slot) {
                uint256 legal = _replyCount(slot < 16 ? root : child, slot % 16);
                for (uint256 reply; reply < 4 && slot % 16 < 4; ++reply) {
                    uint256 hints = ~(0xff - (reply + 1) << 8 * slot);
                    vm.assertEq(_checkGas(root, move, value, hints) != ignored, reply < legal);
                }
            }
        }
    }

    function test_check_refusesScoresOutOfRange() public {
        uint256 root = tree.plant(0);
        int256[6] memory scores = [type(int256).min, -32768, -32767, 32767, 32768, type(int256).max];
        for (uint256 i; i < scores.length; ++i) {
            vm.assertTrue(!tree.check(root, 0, scores[i], 2, 0, 0));
        }
    }

    function test_searches_mustBeInRange() public {
        uint256 root = tree.plant(0);
        uint8[2][3] memory searches = [[0, 0], [5, 0], [1, 3]];
        for (uint256 i; i < searches.length; ++i) {
            (uint8 depth, uint8 extension) = (searches[i][0], searches[i][1]);
            bytes memory outOfRange =
                abi.encodeWithSelector(IGame.SearchOutOfRange.selector, depth, extension);
            _refused(abi.encodeCall(tree.value, (root, depth, extension)), outOfRange);
            _refused(abi.encodeCall(tree.verify, (root, 0, depth, extension)), outOfRange);
            _refused(abi.encodeCall(tree.check, (root, 0, 0, depth, extension, 0)), outOfRange);
        }
    }

    function test_views_agreeOnWhatIsLegal(uint256 seed) public view {
        uint256 node = uint256(keccak256(abi.encode(seed)));
        uint256 legal = tree.outcome(node) == Outcome.Ongoing ? tree.moveCount(node) : 0;
        vm.assertEq(tree.moves(node).length, legal);
        vm.assertEq(tree.repetitionKey(node), 0);
        for (uint256 move; move < legal; ++move) {
            (uint256 next, Outcome result) = tree.play(node, move);
            vm.assertEq(
                abi.encode(next, result), abi.encode(keccak256(abi.encode(node, move)), tree.outcome(next))
            );
        }
        bytes memory illegal = abi.encodeWithSelector(IGame.IllegalMove.selector, node, legal);
        _refused(abi.encodeCall(tree.play, (node, legal)), illegal);
        _refused(abi.encodeCall(tree.isNoisy, (node, legal)), illegal);
        _refused(abi.encodeCall(tree.verify, (node, legal, 1, 0)), illegal);
        _refused(abi.encodeCall(tree.check, (node, legal, 0, 1, 0, 0)), illegal);
    }

    function _search(uint256 seed) private returns (uint256 root, uint8 depth, uint8 extension) {
        root = tree.plant(seed);
        return (root, 1 + uint8(root >> 64) % 4, uint8(root >> 72) % 3);
    }

    function _best(uint256 node, int256 depth) private view returns (uint256 move, int256 value) {
        value = tree.plainValue(node, depth, 0);
        while (tree.plainScore(node, move, depth, 0) != value) ++move;
    }

    function _replies(uint256 node, int256 depth) private view returns (uint256 word) {
        for (uint256 move; move < tree.moves(node).length; ++move) {
            (uint256 child, Outcome result) = tree.play(node, move);
            if (result != Outcome.Ongoing) continue;
            (uint256 reply,) = _best(child, depth - 1);
            word |= reply + 1 << 8 * move;
        }
    }

    function _replyCount(uint256 node, uint256 move) private view returns (uint256) {
        if (move >= tree.moves(node).length) return 0;
        (uint256 child,) = tree.play(node, move);
        return tree.moves(child).length;
    }

    function _checkGas(uint256 root, uint256 move, int256 score, uint256 hints)
        private
        view
        returns (uint256 used)
    {
        (Tree game, bytes memory data) = (tree, abi.encodeCall(tree.check, (root, move, score, 3, 0, hints)));
        assembly ("memory-safe") {
            used := gas()
            pop(staticcall(gas(), game, add(data, 32), mload(data), 0, 0))
            used := sub(used, gas())
        }
    }

    function _refused(bytes memory call, bytes memory expected) private view {
        (bool done, bytes memory reason) = address(tree).staticcall(call);
        vm.assertTrue(!done, "the call went through");
        vm.assertEq(reason, expected);
    }
}
