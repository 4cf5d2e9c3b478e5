// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame} from "../../../contracts/IGame.sol";
import {FEE_HELD} from "../../../contracts/arena/Header.sol";
import {DRAWN, ILLEGAL, LOST, WIDE, WON} from "../support/Puppet.sol";
import "../support/Table.sol";

/// forge-config: default.fuzz.runs = 16
contract MatchesTest is Table {
    uint32 private constant BONDED = 1;
    uint32 private constant ENFORCED = 2;
    // As a puppet's hints: a check that is worth remembering, and one that is not.
    uint256 private constant DEAR = 40_000;
    uint256 private constant CHEAP = 30_000;

    function setUp() public override {
        super.setUp();
        _register(_bonded(address(puppet), 2, 1));
        _register(_enforced(address(puppet), 2, 1));
    }

    // Opening.

    function test_open_seedsTheHistoryWithEverythingAboutTheMatch(bool botFirst, uint32 chain) public {
        vm.chainId(chain);
        bytes32 terms = _termsHash(ENFORCED);
        vm.expectEmit();
        emit IArena.MatchOpened(1, ENFORCED, PLAYER, botFirst);
        _send(PLAYER, FEE, abi.encodeCall(arena.open, (ENFORCED, terms, botFirst)));

        bytes24 seed = bytes24(keccak256(abi.encode(chain, arena, 1, PLAYER, ENFORCED, terms, botFirst)));
        MatchView memory expected =
            MatchView(1, ENFORCED, PLAYER, botFirst, 0, Ending.None, 1, seed, uint32(block.timestamp), 0);
        vm.assertEq(abi.encode(_match(1)), abi.encode(expected));
    }

    function test_open_refusals() public {
        bytes32 terms = _termsHash(BONDED);
        _refused(
            PLAYER, FEE, abi.encodeCall(arena.open, (3, terms, true)), _error(IArena.UnknownBot.selector, 3)
        );
        bytes memory wrongTerms = _error(IArena.WrongTerms.selector, uint256(_termsHash(ENFORCED)));
        _refused(PLAYER, FEE, abi.encodeCall(arena.open, (ENFORCED, terms, true)), wrongTerms);
        bytes memory unpaid = _error(IArena.WrongPayment.selector, FEE, 0);
        _refused(PLAYER, abi.encodeCall(arena.open, (BONDED, terms, true)), unpaid);
        _refused(PLAYER, abi.encodeCall(arena.openAndPlay, (BONDED, terms, 5)), unpaid);
    }

    function test_openAndPlay_isOpenThenPlay() public {
        uint256 snapshot = vm.snapshotState();
        _move(_open(BONDED, false), 5, 0);
        bytes memory expected = abi.encode(_match(1));
        vm.revertToStateAndDelete(snapshot);

        (, bytes memory id) =
            _send(PLAYER, FEE, abi.encodeCall(arena.openAndPlay, (BONDED, _termsHash(BONDED), 5)));
        vm.assertEq(id, abi.encode(1));
        vm.assertEq(abi.encode(_match(1)), expected);
    }

    // Moving.

    function test_moves_extendTheHistoryAndPointBack() public {
        _open(BONDED, false);
        bytes24 history = _history(1);
        vm.expectEmit();
        emit IArena.Moved(1, 1, 5, 0, 0);
        _accepted(PLAYER, abi.encodeCall(arena.play, (1, history, 5)));

        history = _extend(history, _link(1, 5, 0));
        vm.roll(170);
        _wait(9);
        vm.expectEmit();
        emit IArena.Moved(1, 2, 6, -12, 100);
        _accepted(OPERATOR, abi.encodeCall(arena.claim, (1, history, 6, -12, 0)));

        history = _extend(history, _link(5, 6, -12));
        MatchView memory expected =
            MatchView(1, BONDED, PLAYER, false, 2, Ending.None, 6, history, uint32(block.timestamp), 170);
        vm.assertEq(abi.encode(_match(1)), abi.encode(expected));
    }

    function test_moves_takeTurns(bool botFirst) public {
        _open(BONDED, botFirst);
        bytes memory wrongTurn = _error(IArena.WrongTurn.selector);
        for (uint256 ply; ply < 3; ++ply) {
            bytes memory play = abi.encodeCall(arena.play, (1, _history(1), 5));
            bytes memory claim = abi.encodeCall(arena.claim, (1, _history(1), 5, 0, 0));
            _refused(OPERATOR, play, wrongTurn);
            _refused(PLAYER, claim, wrongTurn);
            if (_botToMove(_match(1))) _refused(PLAYER, play, wrongTurn);
            else _refused(OPERATOR, claim, wrongTurn);
            _move(1, 5, 0);
        }
    }

    function test_moves_mustBeLegal() public {
        _open(BONDED, false);
        bytes memory illegal = _error(IGame.IllegalMove.selector, 1, ILLEGAL);
        _refused(PLAYER, abi.encodeCall(arena.play, (1, _history(1), ILLEGAL)), illegal);
        _open(BONDED, true);
        _refused(OPERATOR, abi.encodeCall(arena.claim, (2, _history(2), ILLEGAL, 0, 0)), illegal);
    }

    function test_everyCallOnAMatch_checksItsIdHistoryAndState() public {
        _refuseAll(0, _error(IArena.UnknownMatch.selector, 1), 6);
        _open(BONDED, false);
        bytes24 old = _history(1);
        _move(1, 5, 0);
        _refuseAll(old, abi.encodeWithSelector(IArena.StaleHistory.selector, _history(1)), 6);
        _retire(BONDED);
        _refuseAll(_history(1), _error(IArena.WrongStatus.selector, uint256(Status.Retired)), 5);
        arena.award(1, _history(1));
        _refuseAll(_history(1), _error(IArena.MatchOver.selector, uint256(Ending.BotRetired)), 6);
    }

    function test_positions_ofAnyWidthAreKept() public {
        uint256[5] memory positions = [0, 2 ** 32 - 2, 2 ** 32 - 1, 2 ** 32, type(uint256).max];
        for (uint256 i; i < positions.length; ++i) {
            puppet.setStart(positions[i]);
            uint32 matchId = _open(BONDED, false);
            vm.assertEq(_match(matchId).position, positions[i]);
            _move(matchId, WIDE | 5, 0);
            vm.assertEq(_match(matchId).position, uint256(WIDE) << 200 | 5);
            _move(matchId, 6, 0);
            vm.assertEq(_match(matchId).position, 6);
        }
    }

    // Enforcing.

    function test_enforced_refusesAFalseClaimAtAnyPly() public {
        _open(ENFORCED, true);
        for (uint256 i; i < 2; ++i) {
            bytes memory falseClaim = abi.encodeWithSelector(IArena.FalseClaim.selector, 5, -1);
            _refused(OPERATOR, abi.encodeCall(arena.claim, (1, _history(1), 5, -1, DEAR)), falseClaim);
            _move(1, 5, 0);
            _move(1, 6, 0);
        }
    }

    function test_enforced_asksAboutTheBotsOwnSearch() public {
        _move(_open(ENFORCED, false), 5, 0);
        vm.expectCall(address(puppet), abi.encodeCall(IGame.check, (5, 6, 7, 2, 1, 8)), 1);
        _accepted(OPERATOR, abi.encodeCall(arena.claim, (1, _history(1), 6, 7, 8)));
    }

    function test_enforced_remembersADearFirstClaimForEveryBotOfThatSearch() public {
        uint32 twin = _register(_enforced(address(puppet), 2, 1));
        _expectChecks(address(puppet), 1);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
        _claimWith(_open(twin, true), 5, 0, DEAR);
    }

    function test_enforced_remembersAFirstReply() public {
        _expectChecks(address(puppet), 1);
        for (uint32 matchId = 1; matchId <= 2; ++matchId) {
            _move(_open(ENFORCED, false), 5, 0);
            _claimWith(matchId, 6, 0, DEAR);
        }
    }

    function test_enforced_remembersNeitherCheapNorLaterClaims() public {
        _expectChecks(address(puppet), 6);
        for (uint256 i; i < 2; ++i) {
            _claimWith(_open(ENFORCED, true), 5, 0, CHEAP);
        }
        // The third ply repeats the first.
        for (uint256 i; i < 2; ++i) {
            uint32 matchId = _claimed(ENFORCED, 6, 0);
            _move(matchId, 1, 0);
            _claimWith(matchId, 6, 0, DEAR);
        }
    }

    function test_enforced_aRememberedClaimProvesNoOther() public {
        address other = deploy("Puppet", "Puppet.sol:Puppet");
        _expectChecks(address(puppet), 6);
        _expectChecks(other, 1);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
        _claimWith(_open(ENFORCED, true), 6, 0, DEAR);
        _claimWith(_open(ENFORCED, true), 5, 1, DEAR);
        _claimWith(_open(_register(_enforced(address(puppet), 1, 1)), true), 5, 0, DEAR);
        _claimWith(_open(_register(_enforced(address(puppet), 2, 0)), true), 5, 0, DEAR);
        _claimWith(_open(_register(_enforced(other, 2, 1)), true), 5, 0, DEAR);
        puppet.setStart(2);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
    }

    function test_enforced_aRememberedClaimDoesNotOutliveTheRulesCode() public {
        _expectChecks(address(puppet), 2);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
        vm.etch(address(puppet), bytes.concat(address(puppet).code, hex"00"));
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
        _claimWith(_open(ENFORCED, true), 5, 0, DEAR);
    }

    function test_enforced_realTicTacToe() public {
        _move(_open(_register(_enforced(deployShipped("TicTacToe"), 9, 0)), false), 0, 0);
        // After a corner only the centre draws, and it does no better than draw.
        bytes4 falseClaim = IArena.FalseClaim.selector;
        _refused(OPERATOR, abi.encodeCall(arena.claim, (1, _history(1), 8, 0, 0)), _error(falseClaim, 8, 0));
        _refused(OPERATOR, abi.encodeCall(arena.claim, (1, _history(1), 4, 1, 0)), _error(falseClaim, 4, 1));
        _move(1, 4, 0);
        _move(1, 1, 0);
        _move(1, 2, 0);
        _move(1, 8, 0);
        _move(1, 6, 30008);
        _expect(1, Ending.BotWon);
    }

    // Ending.

    function test_theRulesEndAMatch(bool botMoves) public {
        _move(_open(BONDED, botMoves), LOST, 0);
        _expect(1, botMoves ? Ending.BotWon : Ending.PlayerWon);
        _move(_open(BONDED, botMoves), WON, 0);
        _expect(2, botMoves ? Ending.PlayerWon : Ending.BotWon);
        _move(_open(BONDED, botMoves), DRAWN, 0);
        _expect(3, Ending.Drawn);
    }

    function test_ply1000_drawsUnlessItDecides() public {
        _open(BONDED, false);
        bytes24 history = _history(1);
        for (uint256 ply = 1; ply < 1000; ++ply) {
            vm.prank(ply % 2 == 1 ? PLAYER : OPERATOR);
            if (ply % 2 == 1) arena.play(1, history, 1);
            else arena.claim(1, history, 1, 0, 0);
            history = _extend(history, _link(1, 1, 0));
        }
        _expect(1, Ending.None);

        uint256 snapshot = vm.snapshotState();
        _move(1, 1, 0);
        _expect(1, Ending.PlyLimit);
        vm.revertToStateAndDelete(snapshot);
        _move(1, LOST, 0);
        _expect(1, Ending.BotWon);
    }

    function test_resign() public {
        _open(BONDED, true);
        bytes memory resign = abi.encodeCall(arena.resign, (1, _history(1)));
        _refused(STRANGER, resign, _error(IArena.NotAParty.selector));
        vm.expectEmit();
        emit IArena.MatchEnded(1, Ending.PlayerResigned);
        _accepted(PLAYER, resign);
        _expect(1, Ending.PlayerResigned);

        _open(BONDED, false);
        _accepted(OPERATOR, abi.encodeCall(arena.resign, (2, _history(2))));
        _expect(2, Ending.BotResigned);
    }

    function test_claimTime_isForTheWaitingSideOnceTheClockHasRun(bool botLate) public {
        _open(BONDED, !botLate);
        _wait(MOVE_CLOCK);
        _move(1, 5, 0);
        (address late, address waiting) = botLate ? (OPERATOR, PLAYER) : (PLAYER, OPERATOR);
        bytes memory call = abi.encodeCall(arena.claimTime, (1, _history(1)));

        _wait(MOVE_CLOCK);
        _refused(waiting, call, _error(IArena.ClockRunning.selector, block.timestamp));
        _wait(1);
        _refused(late, call, _error(IArena.WrongTurn.selector));
        _refused(STRANGER, call, _error(IArena.WrongTurn.selector));
        _accepted(waiting, call);
        _expect(1, botLate ? Ending.BotTimedOut : Ending.PlayerTimedOut);
    }

    function test_aLateMoveStandsUntilTimeIsClaimed() public {
        _open(BONDED, true);
        _wait(MOVE_CLOCK + 1 days);
        _move(1, 5, 0);
        vm.assertEq(_match(1).ply, 1);
    }

    function test_award_needsAStoppedBot() public {
        _open(BONDED, true);
        _accepted(OPERATOR, abi.encodeCall(arena.setPaused, (BONDED, true)));
        bytes memory award = abi.encodeCall(arena.award, (1, _history(1)));
        _refused(STRANGER, award, _error(IArena.WrongStatus.selector, uint256(Status.Paused)));
        _retire(BONDED);
        _accepted(STRANGER, award);
        _expect(1, Ending.BotRetired);
        _expectCredits(0, FEE, 0);
    }

    // Fees.

    function test_fee_isHeldUntilTheBotsFirstMoveOrTheEnd() public {
        uint256 earned;
        uint256 returned;
        for (uint256 i; i < 10; ++i) {
            (bool botFirst, uint256 plies) = (i % 2 == 0, i / 2);
            uint32 matchId = _open(BONDED, botFirst);
            for (uint256 ply; ply < plies; ++ply) {
                _move(matchId, 5, 0);
            }
            bool botMoved = plies >= (botFirst ? 1 : 2);
            if (botMoved) earned += FEE;
            _expectCredits(earned, returned, 0);
            vm.assertEq(_flags(matchId), botMoved ? 0 : FEE_HELD);
            _accepted(OPERATOR, abi.encodeCall(arena.resign, (matchId, _history(matchId))));
            if (!botMoved) returned += FEE;
            _expectCredits(earned, returned, 0);
            vm.assertEq(_flags(matchId), 0);
        }
    }

    function test_fee_cannotBeTakenBackByResigningAheadOfTheBotsClaim() public {
        _open(BONDED, true);
        _accepted(PLAYER, abi.encodeCall(arena.resign, (1, _history(1))));
        _move(_open(BONDED, false), 5, 0);
        _accepted(PLAYER, abi.encodeCall(arena.resign, (2, _history(2))));
        _expectCredits(2 * FEE, 0, 0);

        // The bot has been asked for nothing yet.
        _open(BONDED, false);
        _accepted(PLAYER, abi.encodeCall(arena.resign, (3, _history(3))));
        _expectCredits(2 * FEE, FEE, 0);
    }

    function test_fee_ofAMatchThatEndsOnItsFirstPly() public {
        _move(_open(BONDED, false), LOST, 0);
        _expectCredits(0, FEE, 0);
        _move(_open(BONDED, true), LOST, 0);
        _expectCredits(FEE, FEE, 0);
    }

    function test_fee_ofZeroIsNotCredited() public {
        Terms memory terms = _enforced(address(puppet), 1, 0);
        terms.fee = 0;
        uint32 matchId = _open(_register(terms), true);
        vm.recordLogs();
        _move(matchId, 5, 0);
        vm.assertEq(vm.getRecordedLogs().length, 1);
    }

    // Repetition.

    function test_repetition_drawsAtTheThirdStanding(bool byPlayer) public {
        // The last position is another word with the same key.
        _line([uint32(7), 8, 7, 9, WIDE | 7]);
        bytes memory call = _repetition(2, 4);
        _refused(STRANGER, call, _error(IArena.NotAParty.selector));
        _accepted(byPlayer ? PLAYER : OPERATOR, call);
        _expect(1, Ending.Repetition);
    }

    function test_repetition_needsTwoEarlierStandingsInOrder() public {
        _line([uint32(7), 8, 7, 9, 7]);
        bytes memory none = _error(IArena.NoRepetition.selector);
        _refused(PLAYER, _repetition(2, 2), none);
        _refused(PLAYER, _repetition(4, 2), none);
        _refused(PLAYER, _repetition(1, 4), none);
        _refused(PLAYER, _repetition(2, 5), none);
        _move(1, 8, 0);
        _refused(PLAYER, _repetition(2, 4), none);
    }

    function test_repetition_needsTrueProofs() public {
        _line([uint32(6), 8, 5, 9, 7]);
        (Proof memory first, Proof memory second) = (_proof(1, 2), _proof(1, 4));
        bytes24 history = _history(1);
        bytes memory stale = abi.encodeWithSelector(IArena.StaleHistory.selector, history);
        first.position = 7;
        _refused(PLAYER, abi.encodeCall(arena.claimRepetition, (1, history, first, second)), stale);
        (first.position, second.position) = (6, 7);
        _refused(PLAYER, abi.encodeCall(arena.claimRepetition, (1, history, first, second)), stale);
    }

    function test_repetition_isNoRuleWhereTheKeyIsZero() public {
        _line([uint32(0), 8, 0, 9, 0]);
        _refused(PLAYER, _repetition(2, 4), _error(IArena.NoRepetition.selector));
    }

    function test_repetition_realChessCountsTheStartAndIgnoresTheCounter() public {
        _open(_register(_bonded(deployShipped("Chess"), 1, 0)), false);
        // Nf3 Nf6 Ng1 Ng8, twice.
        uint32[4] memory dance = [uint32(6 | 21 << 6), 62 | 45 << 6, 21 | 6 << 6, 45 | 62 << 6];
        for (uint256 ply; ply < 8; ++ply) {
            _move(1, dance[ply % 4], 0);
        }
        _accepted(PLAYER, _repetition(1, 5));
        _expect(1, Ending.Repetition);
    }

    function _line(uint32[5] memory moves) private {
        _open(BONDED, false);
        for (uint256 i; i < moves.length; ++i) {
            _move(1, moves[i], 3);
        }
    }

    function _repetition(uint256 first, uint256 second) private view returns (bytes memory) {
        return abi.encodeCall(arena.claimRepetition, (1, _history(1), _proof(1, first), _proof(1, second)));
    }

    function _claimWith(uint32 matchId, uint32 move, int16 score, uint256 hints) private {
        _accepted(OPERATOR, abi.encodeCall(arena.claim, (matchId, _history(matchId), move, score, hints)));
    }

    function _expectChecks(address game, uint64 count) private {
        vm.expectCall(game, abi.encodePacked(IGame.check.selector), count);
    }

    /// @dev The first `count` of the calls on match 1. The award comes last.
    function _refuseAll(bytes24 history, bytes memory expected, uint256 count) private {
        Proof memory proof;
        bytes[6] memory calls = [
            abi.encodeCall(arena.play, (1, history, 5)),
            abi.encodeCall(arena.claim, (1, history, 5, 0, 0)),
            abi.encodeCall(arena.resign, (1, history)),
            abi.encodeCall(arena.claimTime, (1, history)),
            abi.encodeCall(arena.claimRepetition, (1, history, proof, proof)),
            abi.encodeCall(arena.award, (1, history))
        ];
        for (uint256 i; i < count; ++i) {
            _refused(PLAYER, calls[i], expected);
            _refused(OPERATOR, calls[i], expected);
        }
    }
}
