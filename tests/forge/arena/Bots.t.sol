// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Bot, Mode, Status, Terms} from "../../../contracts/arena/Types.sol";
import {Reenterer, Refuser} from "../support/Receivers.sol";
import "../support/Table.sol";

contract BotsTest is Table {
    function test_register_storesTheTerms() public {
        Terms memory terms = _bonded(address(puppet), 8, 4);
        vm.expectEmit();
        emit IArena.BotRegistered(1, OPERATOR, terms);
        vm.assertEq(_register(terms), 1);

        vm.assertEq(_termsHash(1), keccak256(abi.encode(OPERATOR, terms)));
        Bot memory bot = _bot(1);
        vm.assertEq(uint256(bot.status) + bot.retiredAt + bot.openDisputes, 0);
        vm.assertEq(address(arena).balance, BOND);
        vm.assertEq(_register(_enforced(address(puppet), 2, 1)), 2);
    }

    function test_register_takesExactlyTheBond() public {
        bytes memory call = abi.encodeCall(arena.register, _bonded(address(puppet), 1, 0));
        _refused(OPERATOR, BOND - 1, call, _error(IArena.WrongPayment.selector, BOND, BOND - 1));
        _refused(OPERATOR, BOND + 1, call, _error(IArena.WrongPayment.selector, BOND, BOND + 1));
        call = abi.encodeCall(arena.register, _enforced(address(puppet), 1, 0));
        _refused(OPERATOR, 1, call, _error(IArena.WrongPayment.selector, 0, 1));
    }

    function test_register_holdsEachModeToItsLimits() public {
        bytes memory tooMuch = _error(IArena.SearchNotAllowed.selector, 2, 1);
        _refusedTerms(_enforced(address(puppet), 0, 0), tooMuch);
        _refusedTerms(_enforced(address(puppet), 3, 0), tooMuch);
        _refusedTerms(_enforced(address(puppet), 1, 2), tooMuch);
        tooMuch = _error(IArena.SearchNotAllowed.selector, 8, 4);
        _refusedTerms(_bonded(address(puppet), 0, 0), tooMuch);
        _refusedTerms(_bonded(address(puppet), 9, 0), tooMuch);
        _refusedTerms(_bonded(address(puppet), 1, 5), tooMuch);
    }

    function test_register_refusesAGameWithoutCode() public {
        _refusedTerms(_enforced(STRANGER, 1, 0), "");
    }

    function test_register_boundsEachTime() public {
        uint32[2][3] memory ranges =
            [[uint32(1 minutes), 30 days], [uint32(1 hours), 30 days], [uint32(1 hours), 7 days]];
        for (uint256 which; which < 3; ++which) {
            (uint32 least, uint32 most) = (ranges[which][0], ranges[which][1]);
            bytes4 selector = IArena.TimeOutOfRange.selector;
            _refusedTerms(_timed(which, least - 1), abi.encodeWithSelector(selector, least - 1, least, most));
            _refusedTerms(_timed(which, most + 1), abi.encodeWithSelector(selector, most + 1, least, most));
            _register(_timed(which, least));
            _register(_timed(which, most));
        }
    }

    function test_register_bondTermsMustSuitTheMode() public {
        for (uint256 which; which < 4; ++which) {
            Terms memory terms = _enforced(address(puppet), 1, 0);
            if (which == 0) terms.bond = 1;
            if (which == 1) terms.stake = 1;
            if (which == 2) terms.window = 1;
            if (which == 3) terms.disputeClock = 1;
            _refusedTerms(terms, _error(IArena.BondTermsMismatch.selector, uint256(Mode.Enforced)));
        }
        for (uint256 which; which < 2; ++which) {
            Terms memory terms = _bonded(address(puppet), 1, 0);
            if (which == 0) terms.bond = 0;
            if (which == 1) terms.stake = 0;
            _refusedTerms(terms, _error(IArena.BondTermsMismatch.selector, uint256(Mode.Bonded)));
        }
    }

    function test_register_needsABondOfEightStakes() public {
        Terms memory terms = _bonded(address(puppet), 1, 0);
        terms.bond = 8 * STAKE - 1;
        _refusedTerms(terms, _error(IArena.BondTermsMismatch.selector, uint256(Mode.Bonded)));
        terms.stake = type(uint80).max;
        _refusedTerms(terms, _error(IArena.BondTermsMismatch.selector, uint256(Mode.Bonded)));
        (terms.bond, terms.stake) = (8 * STAKE, STAKE);
        _register(terms);
        (terms.bond, terms.stake) = (8, 1);
        _register(terms);
    }

    function test_pause_stopsNewMatchesOnly() public {
        uint32 matchId = _open(_register(_bonded(address(puppet), 1, 0)), true);
        vm.expectEmit();
        emit IArena.BotStatusChanged(1, Status.Paused);
        _accepted(OPERATOR, abi.encodeCall(arena.setPaused, (1, true)));
        _refused(PLAYER, FEE, abi.encodeCall(arena.open, (1, _termsHash(1), true)), _status(Status.Paused));
        _move(matchId, 5, 0);
        _move(matchId, 6, 0);

        _accepted(OPERATOR, abi.encodeCall(arena.setPaused, (1, false)));
        vm.assertEq(_open(1, true), 2);
    }

    function test_pauseAndRetire_needTheOperatorOfALiveBot() public {
        bytes[2] memory calls = [abi.encodeCall(arena.setPaused, (1, false)), abi.encodeCall(arena.retire, 1)];
        for (uint256 i; i < 2; ++i) {
            _refused(OPERATOR, calls[i], _error(IArena.UnknownBot.selector, 1));
        }
        _register(_bonded(address(puppet), 1, 0));
        for (uint256 i; i < 2; ++i) {
            _refused(STRANGER, calls[i], _error(IArena.NotOperator.selector, uint160(OPERATOR)));
        }
        _retire(1);
        for (uint256 i; i < 2; ++i) {
            _refused(OPERATOR, calls[i], _status(Status.Retired));
        }
        _refused(PLAYER, FEE, abi.encodeCall(arena.open, (1, _termsHash(1), true)), _status(Status.Retired));
    }

    function test_releaseBond_waitsForRetirementAndTheWindow() public {
        bytes memory release = abi.encodeCall(arena.releaseBond, 1);
        _refused(STRANGER, release, _error(IArena.UnknownBot.selector, 1));
        _register(_bonded(address(puppet), 1, 0));
        _wait(WINDOW);
        _refused(STRANGER, release, _status(Status.Active));

        _retire(1);
        uint256 until = block.timestamp + WINDOW;
        vm.warp(until - 1);
        _refused(STRANGER, release, _error(IArena.BondLocked.selector, until, 0));
        vm.warp(until);
        vm.expectEmit();
        emit IArena.Credited(OPERATOR, BOND);
        _accepted(STRANGER, release);

        _expectCredits(BOND, 0, 0);
        _refused(STRANGER, release, _status(Status.Released));
    }

    function test_withdraw_paysAllOnce() public {
        _earnFee();
        address to = address(0xBEEF);
        vm.expectEmit();
        emit IArena.Withdrawn(OPERATOR, to, FEE);
        _accepted(OPERATOR, abi.encodeCall(arena.withdraw, to));

        vm.assertEq(to.balance, FEE);
        _refused(OPERATOR, abi.encodeCall(arena.withdraw, to), _error(IArena.NothingToWithdraw.selector));
    }

    function test_withdraw_keepsWhatItCannotDeliver() public {
        _earnFee();
        address[3] memory nowhere = [address(0), address(arena), address(new Refuser())];
        for (uint256 i; i < 3; ++i) {
            bytes memory failed = _error(IArena.TransferFailed.selector, uint160(nowhere[i]));
            _refused(OPERATOR, abi.encodeCall(arena.withdraw, nowhere[i]), failed);
        }
        _expectCredits(FEE, 0, 0);
    }

    function test_withdraw_cannotBeReentered() public {
        _register(_bonded(address(puppet), 1, 0));
        Reenterer thief = new Reenterer();
        vm.deal(address(thief), FEE);
        _send(address(thief), FEE, abi.encodeCall(arena.open, (1, _termsHash(1), false)));
        _accepted(address(thief), abi.encodeCall(arena.resign, (1, _history(1))));

        _accepted(address(thief), abi.encodeCall(arena.withdraw, address(thief)));
        vm.assertEq(address(thief).balance, FEE);
        vm.assertEq(address(arena).balance, BOND);
    }

    function _earnFee() private {
        _claimed(_register(_bonded(address(puppet), 1, 0)), 5, 0);
    }

    function _timed(uint256 which, uint32 time) private view returns (Terms memory terms) {
        terms = _bonded(address(puppet), 1, 0);
        if (which == 0) terms.moveClock = time;
        if (which == 1) terms.window = time;
        if (which == 2) terms.disputeClock = time;
    }

    function _refusedTerms(Terms memory terms, bytes memory expected) private {
        _refused(OPERATOR, terms.bond, abi.encodeCall(arena.register, terms), expected);
    }

    function _status(Status status) private pure returns (bytes memory) {
        return _error(IArena.WrongStatus.selector, uint256(status));
    }
}
