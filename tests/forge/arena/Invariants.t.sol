// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Fault} from "../support/Puppet.sol";
import "../support/Signing.sol";
import {Crowd} from "./Crowd.sol";

/// forge-config: default.evm_version = "osaka"
contract InvariantsTest is Crowd {
    uint256 private constant DEEDS = 200;

    /// forge-config: default.fuzz.runs = 6
    /// forge-config: long.fuzz.runs = 200
    function test_invariantsHoldAfterEveryDeed(uint256 seed) public {
        for (uint256 i; i < DEEDS; ++i) {
            // Calling itself gives each deed fresh memory, and undoes nothing.
            this.actAndCheck(uint256(keccak256(abi.encode(seed, i))));
        }
        _everyoneCanLeave();
    }

    /// @dev The invariants would mean little if the crowd's calls were all refused.
    function test_theCrowdReachesEveryState() public {
        for (uint256 i; i < 1500; ++i) {
            this.act(i);
        }
        (uint256 statuses, uint256 endings, uint256 verdicts, uint256 honestDefences) = (0, 0, 0, 0);
        (Bot[] memory bots, MatchView[] memory matches, Dispute[] memory disputes) = _everything();
        for (uint256 i; i < bots.length; ++i) {
            statuses |= 1 << uint256(bots[i].status);
        }
        uint256 flagSets = 0;
        for (uint256 i; i < matches.length; ++i) {
            endings |= 1 << uint256(matches[i].ending);
            flagSets |= 1 << (_flags(matches[i].id) & ~FEE_HELD);
        }
        uint256 lostAfterInstalments = 0;
        for (uint32 i; i < disputes.length; ++i) {
            if (disputes[i].verdict >= Verdict.Refuted && instalments[i + 1] > 0) ++lostAfterInstalments;
            verdicts |= 1 << uint256(disputes[i].verdict);
            bool honest = bots[matches[disputes[i].matchId - 1].botId - 1].operator == OPERATOR;
            if (honest && disputes[i].verdict == Verdict.Defended) ++honestDefences;
        }
        vm.assertEq(statuses, 2 ** 5 - 1, "statuses");
        vm.assertEq(verdicts, 2 ** 5 - 1, "verdicts");
        vm.assertEq(
            endings | 1 << uint256(Ending.PlyLimit) | 1 << uint256(Ending.Repetition), 2 ** 14 - 1, "endings"
        );
        uint256 recordedSets = 1 << RECORDED | 1 << (RECORDED | CONTINUED) | 1 << (RECORDED | KEYLESS);
        vm.assertEq(flagSets, 1 | recordedSets, "kinds of match");
        vm.assertTrue(honestDefences > 5, "the honest bots were hardly challenged");
        vm.assertTrue(lostAfterInstalments > 0, "no operator lost a dispute that had paid it");
        _checkInvariants();
    }

    function actAndCheck(uint256 seed) external {
        act(seed);
        _checkInvariants();
    }

    /// @dev Returns the fee that the match holds.
    function _checkMatch(MatchView memory m, Bot memory bot) private view returns (uint256) {
        uint256 flags = _flags(m.id);
        // The first claim after the transcript's plies, if there were any.
        uint256 earningPly = signedPlies[m.id] + ((signedPlies[m.id] % 2 == 0) == m.botFirst ? 1 : 2);
        bool held = m.ending == Ending.None && m.ply < earningPly;
        vm.assertEq(flags & FEE_HELD != 0, held);

        if (flags & (RECORDED | CONTINUED) == RECORDED) {
            vm.assertTrue(
                m.ending != Ending.None && m.ending != Ending.PlayerTimedOut, "a record had a clock"
            );
        }
        if (bot.operator == OPERATOR) {
            vm.assertTrue(m.ending != Ending.BotTimedOut && m.ending != Ending.Refuted, "an honest bot lost");
        }
        return held ? bot.fee : 0;
    }

    function _checkInvariants() private view {
        (Bot[] memory bots, MatchView[] memory matches, Dispute[] memory disputes) = _everything();
        uint256 owed = arena.credit(OPERATOR);
        for (uint256 i; i < accounts.length; ++i) {
            owed += arena.credit(accounts[i]);
        }

        uint256[] memory open = new uint256[](bots.length);
        for (uint256 i; i < disputes.length; ++i) {
            uint256 index = matches[disputes[i].matchId - 1].botId - 1;
            if (disputes[i].verdict == Verdict.Open) {
                uint256 paid = instalments[uint32(i + 1)];
                vm.assertTrue(2 * paid < bots[index].stake, "instalments took half a stake");
                owed += bots[index].stake - paid;
                ++open[index];
            }
            bool lost = disputes[i].verdict >= Verdict.Refuted;
            vm.assertTrue(!lost || bots[index].operator != OPERATOR, "an honest bot lost a dispute");
            vm.assertTrue(!lost || bots[index].status == Status.Slashed, "a loser kept its bond");
        }

        for (uint256 i; i < matches.length; ++i) {
            owed += _checkMatch(matches[i], bots[matches[i].botId - 1]);
        }

        for (uint32 i; i < bots.length; ++i) {
            if (bots[i].status <= Status.Retired) owed += bots[i].bond;
            vm.assertEq(bots[i].openDisputes, open[i], "open disputes");
            vm.assertTrue(open[i] == 0 || bots[i].status != Status.Released, "a bond left during a dispute");
            bool challengeable = block.timestamp < bots[i].retiredAt + bots[i].window;
            vm.assertTrue(
                !challengeable || bots[i].status != Status.Released, "a bond left before its window"
            );
            vm.assertEq(slashings[i + 1], bots[i].status == Status.Slashed ? 1 : 0, "slashings");
        }
        vm.assertEq(address(arena).balance, owed + burnt, "ether held");
    }

    /// @dev With the rules broken for good, one wait frees every wei that was not burnt.
    function _everyoneCanLeave() private {
        hostile.setFault(Fault.BurnsGas);
        puppet.setFault(Fault.Reverts);
        (Bot[] memory bots, MatchView[] memory matches, Dispute[] memory disputes) = _everything();
        for (uint32 i; i < bots.length; ++i) {
            if (bots[i].status < Status.Retired) _retire(i + 1);
        }
        _wait(WINDOW);

        vm.recordLogs();
        for (uint32 i; i < disputes.length; ++i) {
            if (disputes[i].verdict == Verdict.Open) arena.expire(i + 1, disputes[i].history);
        }
        _noteSlashings();
        for (uint32 i; i < matches.length; ++i) {
            if (_match(i + 1).ending == Ending.None) arena.award(i + 1, matches[i].history);
        }
        for (uint32 i; i < bots.length; ++i) {
            if (_bot(i + 1).status == Status.Retired) arena.releaseBond(i + 1);
        }
        _checkInvariants();

        _send(OPERATOR, 0, abi.encodeCall(arena.withdraw, STRANGER));
        for (uint256 i; i < accounts.length; ++i) {
            _send(accounts[i], 0, abi.encodeCall(arena.withdraw, STRANGER));
        }
        vm.assertEq(address(arena).balance, burnt, "ether left behind");
    }

    function _everything() private view returns (Bot[] memory, MatchView[] memory, Dispute[] memory) {
        uint32 all = type(uint32).max;
        return (arena.bots(1, all), arena.matches(1, all, 0, address(0)), arena.disputes(1, all));
    }
}
