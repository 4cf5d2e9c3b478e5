// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import "../support/Table.sol";

contract ViewsTest is Table {
    /// @dev Three bots, of depths 1 to 3; four matches, the third a stranger's; two disputes.
    function setUp() public override {
        super.setUp();
        vm.roll(200);
        for (uint8 depth = 1; depth <= 3; ++depth) {
            _register(_bonded(address(puppet), depth, 0));
        }
        _claimed(2, 5, 0);
        _claimed(3, 5, 0);
        _send(STRANGER, FEE, abi.encodeCall(arena.open, (2, _termsHash(2), true)));
        _open(2, false);
        _challenge(1, 1, Attack.Worse, 0);
        _challenge(2, 1, Attack.Worse, 0);
    }

    function test_counts() public view {
        (uint64 deployed, uint32 bots, uint32 matches, uint32 disputes) = arena.counts();
        vm.assertEq(abi.encode(deployed, bots, matches, disputes), abi.encode(100, 3, 4, 2));
    }

    function test_pages_holdExactlyTheIdsThatExist() public view {
        uint32[7] memory edges = [0, 1, 2, 3, 4, 5, type(uint32).max];
        for (uint256 i; i < 49; ++i) {
            (uint32 first, uint32 count) = (edges[i / 7], edges[i % 7]);
            Bot[] memory bots = arena.bots(first, count);
            MatchView[] memory matches = arena.matches(first, count, 0, address(0));
            Dispute[] memory disputes = arena.disputes(first, count);
            uint256[3] memory seen;
            for (uint256 id = first; first != 0 && id <= 4 && id - first < count; ++id) {
                if (id <= 3) vm.assertEq(bots[seen[0]++].depth, id);
                vm.assertEq(matches[seen[1]++].id, id);
                if (id <= 2) vm.assertEq(disputes[seen[2]++].matchId, id);
            }
            vm.assertEq(abi.encode(bots.length, matches.length, disputes.length), abi.encode(seen));
        }
    }

    function test_matches_filterByBotAndPlayer() public view {
        vm.assertEq(_digits(arena.matches(1, 9, 2, address(0))), 134);
        vm.assertEq(_digits(arena.matches(1, 9, 0, PLAYER)), 124);
        vm.assertEq(_digits(arena.matches(1, 9, 2, PLAYER)), 14);
        vm.assertEq(_digits(arena.matches(2, 2, 2, address(0))), 3);
        vm.assertEq(_digits(arena.matches(1, 9, 1, address(0))), 0);
    }

    function test_matchesById_keepsTheOrderAndRefusesUnknownIds() public {
        uint32[] memory ids = new uint32[](3);
        (ids[0], ids[1], ids[2]) = (4, 1, 4);
        vm.assertEq(_digits(arena.matchesById(ids)), 414);
        ids[1] = 5;
        _refused(STRANGER, abi.encodeCall(arena.matchesById, ids), _error(IArena.UnknownMatch.selector, 5));
    }

    function test_matchFlags_keepsTheOrderAndRefusesUnknownIds() public {
        uint32[] memory ids = new uint32[](2);
        (ids[0], ids[1]) = (4, 1);
        uint32[] memory flags = arena.matchFlags(ids);
        vm.assertEq(abi.encode(flags.length, flags[0], flags[1]), abi.encode(2, 1, 0));
        ids[1] = 5;
        _refused(STRANGER, abi.encodeCall(arena.matchFlags, ids), _error(IArena.UnknownMatch.selector, 5));
    }

    function test_presetCounts_leaveAGapThatPagesCross() public {
        bytes32 slot = bytes32(uint256(2));
        vm.assertEq(vm.load(address(arena), slot), bytes32(uint256(100 | 3 << 64 | 4 << 96 | 2 << 128)));
        vm.store(address(arena), slot, bytes32(uint256(100 | 5 << 64 | 6 << 96 | 7 << 128)));
        _challenge(_claimed(_register(_bonded(address(puppet), 8, 0)), 5, 0), 1, Attack.Worse, 0);

        vm.assertEq(_digits(arena.matches(1, 9, 0, address(0))), 12347);
        Bot[] memory bots = arena.bots(5, 9);
        vm.assertEq(abi.encode(bots.length, bots[0].depth, bots[1].depth), abi.encode(2, 0, 8));
        Dispute[] memory disputes = arena.disputes(7, 9);
        vm.assertEq(
            abi.encode(disputes.length, disputes[0].matchId, disputes[1].matchId), abi.encode(2, 0, 7)
        );
    }

    function _digits(MatchView[] memory page) private pure returns (uint256 ids) {
        for (uint256 i; i < page.length; ++i) {
            ids = 10 * ids + page[i].id;
        }
    }
}
