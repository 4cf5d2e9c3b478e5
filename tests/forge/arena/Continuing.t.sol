// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {DRAWN, LOST} from "../support/Puppet.sol";
import "../support/Signing.sol";

/// forge-config: default.fuzz.runs = 8
contract ContinuingTest is Signing {
    uint32 private constant BONDED = 1;
    uint32 private constant ENFORCED = 2;

    function setUp() public override {
        super.setUp();
        _register(_bonded(address(puppet), 2, 1));
        _register(_enforced(address(puppet), 2, 1));
    }

    function test_continue_goesOnAsAnOrdinaryMatchOfTheNamedAccount() public {
        Opening memory o = _opening(BONDED, false);
        o.player = STRANGER;
        Transcript memory t = _continuation(o, _line(hex"050607"), PLAYER);
        _open(BONDED, true);
        vm.expectEmit();
        emit IArena.MatchRecorded(2, _hash(o), BONDED, o, t.plies, Ending.None);
        _continue(t, FEE);
        vm.assertEq(
            abi.encode(_match(2).player, _flags(2), arena.continuedAs(_hash(o))), abi.encode(PLAYER, 7, 2)
        );

        vm.roll(170);
        bytes memory claim = abi.encodeCall(arena.claim, (2, _history(2), 8, 3, 0));
        vm.expectEmit();
        emit IArena.Moved(2, 4, 8, 3, 100);
        _accepted(OPERATOR, claim);
        _refused(STRANGER, abi.encodeCall(arena.play, (2, _history(2), 9)), _error(IArena.WrongTurn.selector));
        _move(2, LOST, 0);
        _expect(2, Ending.PlayerWon);
        vm.assertEq(_flags(2), 6);
    }

    function test_G3_aSilentBotLosesOnTimeThoughPausedAndAlreadyRecorded(bool botFirst) public {
        Opening memory o = _opening(BONDED, botFirst);
        _enter(_signed(o, _line(hex"0506")));
        _accepted(OPERATOR, abi.encodeCall(arena.setPaused, (BONDED, true)));
        vm.warp(o.expires);
        _continue(_continuation(o, _line(hex"0506"), PLAYER), FEE);
        if (!botFirst) _move(2, 7, 0);

        bytes memory call = abi.encodeCall(arena.claimTime, (2, _history(2)));
        _wait(MOVE_CLOCK);
        _refused(PLAYER, call, _error(IArena.ClockRunning.selector, block.timestamp));
        _wait(1);
        _accepted(PLAYER, call);
        _expect(2, Ending.BotTimedOut);
        _expectCredits(0, FEE, 0);
    }

    function test_G3_aStoppedBotLosesAtOnceWhateverIsPaid(bool slashed, bool paid) public {
        Opening memory o = _opening(BONDED, true);
        if (slashed) _challenge(_enter(_signed(o, _ply(5, 10))), 1, Attack.Better, LOST);
        else _retire(BONDED);
        uint256 before = arena.credit(PLAYER);

        uint32 matchId = _continue(_continuation(o, _ply(5, 10), PLAYER), paid ? FEE : 0);
        _expect(matchId, Ending.BotRetired);
        vm.assertEq(arena.credit(PLAYER) - before, paid ? FEE : 0);
        vm.assertEq(_flags(matchId), RECORDED | CONTINUED);
    }

    function test_anEnforcedFalseClaimEndsItAsRefuted(bool retired) public {
        if (retired) _retire(ENFORCED);
        _continue(_continuation(_opening(ENFORCED, true), bytes.concat(_ply(5, -1), _ply(6, 0)), PLAYER), FEE);
        _expect(1, Ending.Refuted);
        vm.assertEq(abi.encode(_match(1).ply, _flags(1)), abi.encode(1, RECORDED | CONTINUED));
        _expectCredits(0, FEE, 0);
    }

    function test_G4_onlyThePlayerCanStartItsClock() public {
        Opening memory o = _opening(BONDED, true);
        bytes memory plain = abi.encodeCall(arena.continueMatch, _signed(o, _ply(5, 0)));
        bytes memory named = abi.encodeCall(arena.continueMatch, _continuation(o, _ply(5, 0), PLAYER));
        _refused(OPERATOR, FEE, plain, _badSignature(PLAYER));
        _refused(PLAYER, FEE, plain, _badSignature(PLAYER));
        _refused(OPERATOR, FEE, named, _badSignature(PLAYER));

        _send(PLAYER, FEE, named);
        _wait(MOVE_CLOCK + 1);
        _accepted(OPERATOR, abi.encodeCall(arena.claimTime, (1, _history(1))));
        _expect(1, Ending.PlayerTimedOut);
    }

    function test_G6_anOpeningIsContinuedOnceAndOnlyUntilItExpires() public {
        (Opening memory a, Opening memory b) = (_opening(BONDED, true), _opening(BONDED, true));
        _continue(_continuation(a, _line(hex"050607"), PLAYER), FEE);
        _notContinued(_continuation(a, _line(hex"05"), PLAYER), _error(IArena.AlreadyContinued.selector, 1));
        vm.warp(b.expires + 1);
        _notContinued(_continuation(b, _line(hex"05"), PLAYER), _error(IArena.TooLate.selector, b.expires));
    }

    function test_refusals() public {
        Opening memory o = _opening(BONDED, true);
        _notContinued(
            _continuation(o, _ply(DRAWN, 0), PLAYER), _error(IArena.MatchOver.selector, uint256(Ending.Drawn))
        );
        _notContinued(_continuation(o, "", PLAYER), _error(IArena.MalformedPlies.selector, 0));

        Transcript memory t = _continuation(o, _ply(5, 0), PLAYER);
        _refused(PLAYER, abi.encodeCall(arena.continueMatch, t), _error(IArena.WrongPayment.selector, FEE, 0));
        t.botSignature = _signed(o, t.plies, Ending.BotResigned).botSignature;
        _notContinued(t, _badSignature(OPERATOR));
        t.declared = Ending.BotResigned;
        _notContinued(t, _error(IArena.CannotDeclare.selector, uint256(Ending.BotResigned)));
    }

    /// @dev The longer line then shows the player's signature on a ply beyond the one that it continued from.
    function test_continuingFromAnOldPrefixDoesNotHideTheLongerLine() public {
        Opening memory o = _opening(BONDED, true);
        _continue(_continuation(o, _line(hex"05"), PLAYER), FEE);
        _move(1, 9, 0);
        _expect(_enter(_signed(o, _line(hex"050607"))), Ending.Adjourned);
        vm.assertEq(_proof(1, 2).previous, _proof(2, 2).previous);
        _expect(1, Ending.None);
    }

    // The fee.

    function test_fee_isEarnedOnceByTheBotsNextClaim() public {
        _continue(_continuation(_opening(BONDED, true), _line(hex"050607"), PLAYER), FEE);
        _move(1, 8, 0);
        _expectCredits(0, 0, 0);
        for (uint256 i; i < 3; ++i) {
            _move(1, 9, 0);
            _expectCredits(FEE, 0, 0);
        }
        _accepted(OPERATOR, abi.encodeCall(arena.resign, (1, _history(1))));
        _expectCredits(FEE, 0, 0);
    }

    function test_fee_goesBackOnceThoughATimeoutIsThenRefuted() public {
        _continue(_continuation(_opening(BONDED, true), bytes.concat(_ply(5, 10), _ply(6, 0)), PLAYER), FEE);
        _wait(MOVE_CLOCK + 1);
        _accepted(PLAYER, abi.encodeCall(arena.claimTime, (1, _history(1))));
        _challenge(1, 1, Attack.Better, LOST);
        _expect(1, Ending.Refuted);
        _expectCredits(0, FEE + 1 ether, STAKE + 1 ether);
    }

    function test_fee_cannotBeTakenBackByARepetitionAheadOfTheBotsClaim(bool botToMove) public {
        _continue(_continuation(_opening(BONDED, !botToMove), _line(hex"0708070907"), PLAYER), FEE);
        _accepted(PLAYER, abi.encodeCall(arena.claimRepetition, (1, _history(1), _proof(1, 2), _proof(1, 4))));
        _expectCredits(botToMove ? FEE : 0, botToMove ? 0 : FEE, 0);
    }
}
