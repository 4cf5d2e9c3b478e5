// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IReplay} from "../../../contracts/IReplay.sol";
import {DRAWN, Fault, ILLEGAL, LOST, WIDE, WON} from "../support/Puppet.sol";
import "../support/Signing.sol";
import {Vm} from "../support/Vm.sol";

/// forge-config: default.fuzz.runs = 8
contract RecordsTest is Signing {
    uint32 private constant BONDED = 1;
    uint32 private constant ENFORCED = 2;

    function setUp() public override {
        super.setUp();
        _register(_bonded(address(puppet), 2, 1));
        _register(_enforced(address(puppet), 2, 1));
    }

    // What is stored.

    function test_record_storesAMatchAndEmitsItsLine(bool botFirst) public {
        Opening memory o = _opening(BONDED, botFirst);
        bytes memory plies =
            bytes.concat(_ply(5, botFirst ? -12 : int16(0)), _ply(WIDE | 6, botFirst ? int16(0) : -12));
        Transcript memory t = _signed(o, plies);
        vm.roll(170);
        _wait(9);
        vm.expectEmit();
        emit IArena.MatchRecorded(1, _hash(o), BONDED, o, plies, Ending.Adjourned);
        _enter(t);

        MatchView memory expected = _match(1);
        (expected.botId, expected.player, expected.botFirst, expected.ply) = (BONDED, PLAYER, botFirst, 2);
        (expected.position, expected.movedAt, expected.lastBlock) =
        (uint256(WIDE) << 200 | 6, 1_800_000_009, 170);
        vm.assertEq(abi.encode(_match(1)), abi.encode(expected));
        vm.assertEq(_flags(1), 2);
    }

    function test_record_equalsTheLinePlayedOnChain(bool botFirst, uint256 seed) public {
        uint32 played = _open(BONDED, botFirst);
        bytes memory plies;
        while (_match(played).ending == Ending.None) {
            seed = uint256(keccak256(abi.encode(seed)));
            uint32 move = uint32(seed) & ~ILLEGAL & ~(uint8(seed >> 32) < 20 ? 0 : DRAWN);
            int16 score = _botToMove(_match(played)) ? int16(uint16(seed >> 40)) : int16(0);
            _move(played, move, score);
            plies = bytes.concat(plies, _ply(move, score));
        }
        (MatchView memory a, MatchView memory b) =
            (_match(played), _match(_enter(_signed(_opening(BONDED, botFirst), plies))));
        vm.assertEq(abi.encode(a.ply, a.position, a.ending), abi.encode(b.ply, b.position, b.ending));
    }

    function test_theRulesEndARecord(bool botMoves) public {
        Opening memory o = _opening(BONDED, botMoves);
        _expect(_enter(_signed(o, _ply(LOST, 0))), botMoves ? Ending.BotWon : Ending.PlayerWon);
        _expect(_enter(_signed(o, _ply(WON, 0))), botMoves ? Ending.PlayerWon : Ending.BotWon);
        _expect(_enter(_signed(o, _ply(DRAWN, 0))), Ending.Drawn);
    }

    // G1: nothing that the rules forbid.

    function test_G1_anIllegalMoveIsRefusedThoughBothSignedIt(bool botFirst) public {
        bytes memory plies = bytes.concat(_ply(5, 0), _ply(ILLEGAL, 0), _ply(6, 0));
        _notRecorded(
            _signed(_opening(BONDED, botFirst), plies), _error(IGame.IllegalMove.selector, 5, ILLEGAL)
        );
    }

    function test_G1_noPlyFollowsTheEnd() public {
        bytes memory plies = bytes.concat(_ply(5, 0), _ply(DRAWN, 0), _ply(6, 0));
        _notRecorded(_signed(_opening(BONDED, true), plies), _error(IArena.PlyAfterEnd.selector, 3));
    }

    function test_G1_aPlayersPlyHasNoScore() public {
        bytes memory plies = bytes.concat(_ply(5, 0), _ply(6, 1), _ply(7, 0));
        _notRecorded(_signed(_opening(BONDED, true), plies), _error(IArena.ScoredPlayerPly.selector, 2));
        _notRecorded(
            _signed(_opening(BONDED, false), _ply(5, -1)), _error(IArena.ScoredPlayerPly.selector, 1)
        );
    }

    function test_G1_aLineIsFromOneToAThousandWholePlies() public {
        Opening memory o = _opening(BONDED, false);
        bytes4 malformed = IArena.MalformedPlies.selector;
        _notRecorded(_signed(o, ""), _error(malformed, 0));
        _notRecorded(_signed(o, "", Ending.PlayerResigned), _error(malformed, 0));
        _notRecorded(_signed(o, bytes.concat(_ply(5, 0), hex"00")), _error(malformed, 7));

        Transcript memory t = _signed(o, new bytes(6000));
        (, Ending ending) = arena.record(t);
        vm.assertTrue(ending == Ending.PlyLimit);
        t.plies = new bytes(6006);
        _notRecorded(t, _error(malformed, 6006));
    }

    function test_G1_theOpeningNamesABotAndItsTerms() public {
        Transcript memory t = _signed(_opening(BONDED, true), _ply(5, 0));
        t.opening.botId = ENFORCED;
        _notRecorded(t, _error(IArena.WrongTerms.selector, uint256(_termsHash(ENFORCED))));
        t.opening.botId = 3;
        _notRecorded(t, _error(IArena.UnknownBot.selector, 3));
    }

    // Declared endings.

    function test_eitherSideResignsOnEitherTurn() public {
        for (uint256 i; i < 4; ++i) {
            Ending declared = i < 2 ? Ending.PlayerResigned : Ending.BotResigned;
            _expect(_enter(_signed(_opening(BONDED, i % 2 == 0), _line(hex"0506"), declared)), declared);
        }
    }

    function test_noOtherEndingCanBeDeclared() public {
        Opening memory o = _opening(BONDED, true);
        for (uint8 i = 1; i <= uint8(type(Ending).max); ++i) {
            Ending e = Ending(i);
            if (e == Ending.PlayerResigned || e == Ending.BotResigned || e == Ending.Repetition) continue;
            _notRecorded(_signed(o, _ply(5, 0), e), _error(IArena.CannotDeclare.selector, i));
        }
    }

    function test_aFinishedLineTakesNoDeclaration() public {
        Opening memory o = _opening(BONDED, true);
        bytes memory mate = bytes.concat(_line(hex"07080709"), _ply(LOST | 7, 0));
        bytes memory over = _error(IArena.MatchOver.selector, uint256(Ending.BotWon));
        _notRecorded(_signed(o, mate, Ending.Repetition), over);
        _notRecorded(_signed(o, mate, Ending.BotResigned), over);
    }

    function test_repetition_needsAThirdStanding(bool botFirst) public {
        Opening memory o = _opening(BONDED, botFirst);
        // The start counts, and so does another word with the same key.
        _expect(
            _enter(_signed(o, bytes.concat(_line(hex"080109"), _ply(WIDE | 1, 0)), Ending.Repetition)),
            Ending.Repetition
        );
        bytes memory none = _error(IArena.NoRepetition.selector);
        _notRecorded(_signed(o, _line(hex"070807"), Ending.Repetition), none);
        _notRecorded(_signed(o, _line(hex"070807090708"), Ending.Repetition), none);
        _notRecorded(_signed(o, _line(hex"0008000900"), Ending.Repetition), none);
    }

    function test_repetition_isForTheSideToMove() public {
        Opening memory o = _opening(BONDED, true);
        Transcript memory t = _signed(o, _line(hex"0708070907"));
        t.declared = Ending.Repetition;
        _notRecorded(t, _badSignature(PLAYER));
        t.botSignature = _sign(OPERATOR, _message("Repetition", o, 5, _walk(o, t.plies)[5].previous));
        _notRecorded(t, _badSignature(OPERATOR));
    }

    /// @dev Both stand, and show that the player signed two sixth plies: a fork, which readers count as its loss.
    function test_repetition_claimedLateByAMatedSideReplacesNothing() public {
        Opening memory o = _opening(BONDED, true);
        _enter(_signed(o, _line(hex"0708070907"), Ending.Repetition));
        _enter(_signed(o, bytes.concat(_line(hex"070807090708"), _ply(LOST, 0))));
        _enter(_signed(o, _line(hex"0708070907"), Ending.Repetition));
        _expect(2, Ending.BotWon);
        vm.assertEq(_history(3), _proof(2, 6).previous);
    }

    function test_repetition_inRealChess() public {
        Opening memory o = _opening(_register(_bonded(deployShipped("Chess"), 1, 0)), false);
        // Nf3 Nf6 Ng1 Ng8.
        bytes memory dance = bytes.concat(
            _ply(6 | 21 << 6, 0), _ply(62 | 45 << 6, 0), _ply(21 | 6 << 6, 0), _ply(45 | 62 << 6, 0)
        );
        _notRecorded(_signed(o, dance, Ending.Repetition), _error(IArena.NoRepetition.selector));
        _expect(_enter(_signed(o, bytes.concat(dance, dance), Ending.Repetition)), Ending.Repetition);
    }

    // An enforced bot.

    function test_enforced_hasEachClaimCheckedWithItsHints(bool botFirst) public {
        bytes memory plies = bytes.concat(_ply(5, 3), _ply(6, 0), _ply(7, 4), _ply(8, 0), _ply(9, 2));
        Transcript memory t =
            _signed(_opening(ENFORCED, botFirst), botFirst ? plies : bytes.concat(_ply(1, 0), plies));
        t.hints = new uint256[](2);
        (t.hints[0], t.hints[1]) = (11, 12);
        vm.expectCall(address(puppet), abi.encodeCall(IGame.check, (1, 5, 3, 2, 1, 11)), 1);
        vm.expectCall(address(puppet), abi.encodeCall(IGame.check, (6, 7, 4, 2, 1, 12)), 1);
        vm.expectCall(address(puppet), abi.encodeCall(IGame.check, (8, 9, 2, 2, 1, 0)), 1);
        vm.expectCall(address(puppet), abi.encodePacked(IGame.check.selector), 3);
        _expect(_enter(t), Ending.Adjourned);
        _enter(_signed(_opening(BONDED, true), plies));
    }

    function test_enforced_checksNothingBeyondTheLine() public {
        vm.expectCall(address(puppet), abi.encodePacked(IGame.check.selector), 0);
        _expect(_enter(_signed(_opening(ENFORCED, false), _ply(5, 0))), Ending.Adjourned);
    }

    function test_G2_enforced_theFirstFalseClaimEndsTheRecord() public {
        Opening memory o = _opening(ENFORCED, true);
        bytes memory kept = bytes.concat(_ply(5, 0), _ply(6, 0), _ply(7, -1));
        Transcript memory t = _signed(o, bytes.concat(kept, _ply(8, 0), _ply(9, -1)), Ending.PlayerResigned);
        vm.expectEmit();
        emit IArena.MatchRecorded(1, _hash(o), ENFORCED, o, kept, Ending.Refuted);
        _expect(_enter(t), Ending.Refuted);
        vm.assertEq(_match(1).ply, 3);
        _expect(ENFORCED, Status.Active);
    }

    function test_enforced_aVerifierThatFailsRecordsNothing() public {
        Transcript memory t = _signed(_opening(ENFORCED, true), _ply(5, -1));
        vm.mockCall(address(puppet), abi.encodePacked(IGame.check.selector), "");
        _notRecorded(t, "");
    }

    function test_brokenRulesRecordNothing() public {
        bytes memory call = abi.encodeCall(arena.record, _signed(_opening(BONDED, true), _line(hex"0506")));
        vm.mockCall(address(puppet), abi.encodeCall(IGame.start, ()), abi.encode(1));
        for (uint8 fault = 1; fault <= uint8(type(Fault).max); ++fault) {
            puppet.setFault(Fault(fault));
            (bool done,) = _send(STRANGER, 0, call);
            vm.assertTrue(!done, "a record outlived its rules");
        }
    }

    function test_shortGas_isNeverAVerdict() public {
        Transcript memory t = _signed(_opening(ENFORCED, true), _ply(5, 0));
        t.hints = new uint256[](1);
        t.hints[0] = 200_000;
        (bytes memory call, bool done) = (abi.encodeCall(arena.record, t), false);
        for (uint256 gas = 1000; !done && gas < 600_000; gas += 9973) {
            (done,) = address(arena).call{gas: gas}(call);
        }
        _expect(1, Ending.Adjourned);
    }

    // A game that replays a whole line.

    function test_replay_takesThePlaceOfPlayInALongLine() public {
        address game = deploy("Replayer", "Puppet.sol:Replayer");
        Opening memory o = _opening(_register(_enforced(game, 1, 0)), true);
        bytes memory short = _line("sixteen plies...");
        (Transcript memory a, Transcript memory b) =
            (_signed(o, short), _signed(o, bytes.concat(short, _ply(LOST | 9, 3))));
        vm.expectCall(game, abi.encodePacked(IGame.play.selector), 16);
        vm.expectCall(game, abi.encodePacked(IReplay.replay.selector), 1);
        arena.record(a);
        arena.record(b);
        _expect(2, Ending.BotWon);
        vm.assertEq(_match(2).position, 9);
    }

    function test_replay_thatRevertsLeavesPlayToSayWhy() public {
        Opening memory o = _opening(_register(_bonded(deploy("Replayer", "Puppet.sol:Replayer"), 1, 0)), true);
        bytes memory plies = bytes.concat(new bytes(6 * 20), _ply(ILLEGAL, 0));
        _notRecorded(_signed(o, plies), _error(IGame.IllegalMove.selector, 0, ILLEGAL));
    }

    function test_replay_mustGiveEveryPosition() public {
        Transcript memory t = _signed(_opening(BONDED, true), new bytes(6 * 20));
        vm.mockCall(
            address(puppet), abi.encodePacked(IReplay.replay.selector), abi.encode(new uint256[](20), 0)
        );
        _notRecorded(t, abi.encodeWithSignature("Panic(uint256)", 1));
    }

    // G2: a bonded bot's claims. The move LOST refutes any of these at once.

    function test_G2_aFalseClaimIsRefutedWhateverElseWasRecorded() public {
        Opening memory o = _opening(BONDED, false);
        Transcript memory held = _signed(o, bytes.concat(_ply(5, 0), _ply(6, 10)));
        _enter(held);
        _enter(_signed(o, bytes.concat(_ply(5, 0), _ply(7, 10)), Ending.BotResigned));
        _continue(_continuation(o, _ply(5, 0), PLAYER), FEE);
        _wait(LIFETIME + WINDOW);
        _retire(BONDED);
        _wait(WINDOW - 1);

        uint32 matchId = _enter(held);
        _expect(_challenge(matchId, 2, Attack.Better, LOST), Verdict.Refuted);
        _expect(matchId, Ending.Refuted);
        _expectCredits(0, 1 ether, STAKE + 1 ether);
    }

    function test_window_closesAfterTheEarlierOfRecordAndRetirement() public {
        Opening memory o = _opening(BONDED, true);
        uint256 start = block.timestamp;
        _enter(_signed(o, _ply(5, 10)));
        _wait(100);
        _retire(BONDED);
        _wait(100);
        _enter(_signed(o, _ply(5, 10)));

        vm.warp(start + WINDOW);
        _refuseChallenge(1, start + WINDOW);
        vm.warp(start + 100 + WINDOW);
        _refuseChallenge(2, start + 100 + WINDOW);
    }

    function test_G6_aClaimEnteredAfterTheBondHasLeftTakesNobodysMoney() public {
        Opening memory o = _opening(BONDED, true);
        _register(_bonded(address(puppet), 1, 0));
        _retire(BONDED);
        _wait(WINDOW);
        arena.releaseBond(BONDED);

        _refuseChallenge(_enter(_signed(o, _ply(5, 10))), block.timestamp);
        _refuseChallenge(_continue(_continuation(o, _ply(5, 10), PLAYER), 0), block.timestamp);
        _expectCredits(BOND, 0, 0);
    }

    function test_aSlashedBotsRecordsAreDisputedForStakesAloneUntilItsWindowCloses() public {
        Transcript memory t = _signed(_opening(BONDED, true), _ply(5, 10));
        _challenge(_enter(t), 1, Attack.Better, LOST);
        _wait(WINDOW - 1);
        _expect(_challenge(_enter(t), 1, Attack.Better, LOST), Verdict.Refuted);
        _expectCredits(0, 1 ether, 2 * STAKE + 1 ether);
        _wait(1);
        _refuseChallenge(_enter(t), block.timestamp);
    }

    // G4 and G5.

    function test_G4_anAdjournedMatchHasNoClockAndNoNextMove(bool botFirst) public {
        _enter(_signed(_opening(BONDED, botFirst), _ply(5, 0)));
        _wait(MOVE_CLOCK + 1);
        bytes memory over = _error(IArena.MatchOver.selector, 13);
        _refused(OPERATOR, abi.encodeCall(arena.claimTime, (1, _history(1))), over);
        _refused(PLAYER, abi.encodeCall(arena.claimTime, (1, _history(1))), over);
        _refused(OPERATOR, abi.encodeCall(arena.claim, (1, _history(1), 6, 0, 0)), over);
        _refused(PLAYER, abi.encodeCall(arena.play, (1, _history(1), 6)), over);
    }

    function test_G5_recordsMoveNoMoneyAndShareTheirOpeningsTopic() public {
        Opening memory o = _opening(BONDED, false);
        vm.recordLogs();
        _enter(_signed(o, _line(hex"050607")));
        _enter(_signed(o, _line(hex"050607")));
        _enter(_signed(o, _line(hex"05")));
        _enter(_signed(o, _line(hex"05"), Ending.PlayerResigned));
        _enter(_signed(o, _line(hex"05"), Ending.BotResigned));

        _expectCredits(0, 0, 0);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        vm.assertEq(logs.length, 5);
        for (uint256 i; i < logs.length; ++i) {
            vm.assertEq(logs[i].topics[2], arena.hashOpening(o));
        }
    }

    function test_aReorg_changesTheIdButNotTheHistory() public {
        Transcript memory t = _signed(_opening(BONDED, true), _ply(5, 10));
        uint256 fork = vm.snapshotState();
        bytes24 history = _history(_enter(t));
        vm.revertToStateAndDelete(fork);

        _open(BONDED, true);
        vm.expectEmit();
        emit IArena.MatchRecorded(2, _hash(t.opening), BONDED, t.opening, t.plies, Ending.Adjourned);
        vm.assertEq(_history(_enter(t)), history);
    }

    function _refuseChallenge(uint32 matchId, uint256 closedAt) private {
        bytes memory call =
            abi.encodeCall(arena.challenge, (matchId, _proof(matchId, 1), Attack.Better, LOST));
        _refused(CHALLENGER, STAKE, call, _error(IArena.WindowClosed.selector, closedAt));
    }
}

contract BatchesTest is Signing {
    uint32 private constant GAS_EACH = 1_000_000;

    Puppet private hostile;

    function setUp() public override {
        super.setUp();
        hostile = Puppet(deploy("Puppet", "Puppet.sol:Puppet"));
        _register(_enforced(address(puppet), 2, 1));
        _register(_enforced(address(hostile), 2, 1));
    }

    function test_aBadTranscriptLosesNoOther() public {
        bytes[] memory batch = _batch(6, 0);
        Transcript memory t = _signed(_opening(1, true), _ply(5, 0));
        t.playerSignature = t.botSignature;
        (batch[0], batch[2], batch[3]) = (abi.encode(t), hex"ff", "");
        batch[5] = abi.encode(_signed(_opening(1, true), _ply(ILLEGAL, 0)));

        bytes4[6] memory reasons = [IArena.BadSignature.selector, 0, 0, 0, 0, IGame.IllegalMove.selector];
        for (uint256 i; i < 6; ++i) {
            if (i == 1 || i == 4) continue;
            vm.expectEmit();
            emit IArena.RecordRefused(i, reasons[i]);
        }
        uint32[] memory ids = arena.recordBatch(batch, GAS_EACH);
        vm.assertEq(abi.encodePacked(ids), abi.encode(0, 1, 0, 0, 2, 0));
        _file(2, abi.decode(batch[4], (Transcript)));
    }

    function test_hostileRulesCostABatchOneAllowanceAtMost() public {
        bytes[] memory batch = _batch(2, 0);
        batch[0] = abi.encode(_signed(_opening(2, true), _ply(5, 0)));
        for (uint8 fault = 1; fault <= uint8(type(Fault).max); ++fault) {
            hostile.setFault(Fault(fault));
            uint32[] memory ids = arena.recordBatch{gas: GAS_EACH + 200_000}(batch, GAS_EACH);
            vm.assertEq(abi.encodePacked(ids), abi.encode(0, fault));
        }
    }

    function test_aTranscriptThatNeedsMoreThanItsAllowanceIsRefusedWithNoVerdict() public {
        bytes[] memory batch = _batch(1, GAS_EACH);
        vm.expectEmit();
        emit IArena.RecordRefused(0, 0);
        arena.recordBatch(batch, GAS_EACH);
        vm.assertEq(arena.matches(1, 9, 0, address(0)).length, 0);
    }

    function test_aBatchTooLargeForItsGasRevertsWhole() public {
        bytes[] memory batch = _batch(3, 0);
        batch[2] = _batch(1, 900_000)[0];
        vm.expectRevert(_error(IArena.BatchOutOfGas.selector, 2));
        arena.recordBatch{gas: 900_000}(batch, GAS_EACH);
    }

    function test_aRefusalWithAReasonNeedsNoFullAllowance() public {
        bytes[] memory batch = _batch(2, 0);
        batch[0] = abi.encode(_signed(_opening(1, true), ""));
        vm.assertEq(
            abi.encodePacked(arena.recordBatch{gas: 500_000}(batch, type(uint32).max)), abi.encode(0, 1)
        );
    }

    /// @dev So the node's estimate, which is the least gas that does not revert, leaves nothing out. The
    /// transcript needs all of its allowance, and is dear enough that the batch could go on if it were starved.
    function test_theLeastGasThatSucceedsRecordsEverything() public {
        bytes[] memory batch = _batch(1, 800_000);
        (uint32 low, uint32 allowance) = (0, 1 << 21);
        while (allowance - low > 1) {
            uint32 middle = (low + allowance) / 2;
            (, bool recorded) = _attempt(batch, middle, 1 << 24);
            (low, allowance) = recorded ? (low, middle) : (middle, allowance);
        }
        uint32 enough = 1 << 21;
        for (low = 0; enough - low > 1;) {
            uint32 middle = (low + enough) / 2;
            (bool done, bool recorded) = _attempt(batch, allowance, middle);
            vm.assertEq(done, recorded);
            (low, enough) = done ? (low, middle) : (middle, enough);
        }
        vm.assertTrue(enough < 1 << 21, "no gas was enough");
    }

    function test_onlyABatchRemembersAClaimAndOnlyTheFirst() public {
        Transcript memory t = _signed(_opening(1, true), _line(hex"050607"));
        t.hints = new uint256[](2);
        (t.hints[0], t.hints[1]) = (40_000, 40_000);
        bytes[] memory batch = new bytes[](2);
        batch[0] = batch[1] = abi.encode(t);

        vm.expectCall(address(puppet), abi.encodePacked(IGame.check.selector, uint256(1)), 2);
        vm.expectCall(address(puppet), abi.encodePacked(IGame.check.selector, uint256(6)), 3);
        arena.record(t);
        arena.recordBatch(batch, GAS_EACH);
        _claimed(1, 5, 0);
    }

    function _attempt(bytes[] memory batch, uint32 allowance, uint256 gas)
        private
        returns (bool done, bool recorded)
    {
        uint256 snapshot = vm.snapshotState();
        try arena.recordBatch{gas: gas}(batch, allowance) returns (uint32[] memory ids) {
            (done, recorded) = (true, ids[0] != 0);
        } catch {}
        vm.revertToStateAndDelete(snapshot);
    }

    /// @dev Good transcripts, each with one claim whose check takes `gas`.
    function _batch(uint256 size, uint256 gas) private returns (bytes[] memory batch) {
        batch = new bytes[](size);
        for (uint256 i; i < size; ++i) {
            Transcript memory t = _signed(_opening(1, true), _ply(gas == 0 ? 5 : 6, 0));
            t.hints = new uint256[](1);
            t.hints[0] = gas;
            batch[i] = abi.encode(t);
        }
    }
}
