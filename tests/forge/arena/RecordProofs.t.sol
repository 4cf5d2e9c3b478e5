// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Arena} from "../../../contracts/Arena.sol";
import {Outcome} from "../../../contracts/IGame.sol";
import {Ending, FEE_HELD, Header} from "../../../contracts/arena/Header.sol";
import {Signatures} from "../../../contracts/arena/Signatures.sol";
import {Bot, Mode, Status, Transcript} from "../../../contracts/arena/Types.sol";
import {vm} from "../support/Vm.sol";

/// @dev Every move is legal, and names its own outcome. Claims of a negative score are false.
contract AnyRules {
    function start() external pure returns (uint256) {
        return 1;
    }

    function play(uint256, uint256 move) external pure returns (uint256, Outcome) {
        return (move >> 2, Outcome(move & 3));
    }

    function check(uint256, uint256, int256 score, uint256, uint256, uint256) external pure returns (bool) {
        return score >= 0;
    }
}

/// @title What any accepted transcript of two plies does to the arena, whatever its bot's state, by Halmos
/// @custom:halmos --array-lengths t.plies=12,t.playerSignature=65,t.botSignature=65,t.hints=0
contract RecordProofs is Arena {
    address private constant OPERATOR = address(0xA1);
    uint96 private constant FEE = 7;

    function check_record_needsBothSidesAndHoldsNoFeeOrClock(
        Transcript calldata t,
        bool bonded,
        bool live,
        address anyone
    ) public {
        _addBot(t, bonded, live);
        (uint32 matchId, Ending ending) = this.record(t);

        Header header = _matches[matchId].header;
        assert(header.ending() == ending && ending != Ending.None && ending != Ending.PlayerTimedOut);
        assert(!header.has(FEE_HELD) && credit[anyone] == 0);
        if (ending == Ending.Adjourned) {
            bytes32 opening = this.hashOpening(t.opening);
            bytes32 last = Signatures.message(
                Signatures.domain(), Signatures.PLY, opening, 2, _matches[matchId].history
            );
            if (t.opening.botFirst) assert(Signatures.signer(t.playerSignature, last) == header.player());
            else assert(Signatures.signer(t.botSignature, last) == OPERATOR);
        }
    }

    function check_continue_holdsOrCreditsExactlyWhatWasPaid(
        Transcript calldata t,
        bool bonded,
        bool live,
        uint96 paid
    ) public {
        _addBot(t, bonded, live);
        vm.deal(address(this), paid);
        (uint32 matchId, Ending ending) = this.continueMatch{value: paid}(t);

        bool held = _matches[matchId].header.has(FEE_HELD);
        assert(held == (ending == Ending.None) && (live || !held));
        assert(credit[address(this)] + (held ? FEE : 0) == paid);
        assert(continuedAs[this.hashOpening(t.opening)] == matchId && block.timestamp <= t.opening.expires);
    }

    function _addBot(Transcript calldata t, bool bonded, bool live) private {
        vm.assume(t.opening.botId == 1);
        Bot storage bot = _bots[1];
        (bot.game, bot.depth, bot.operator, bot.fee) = (address(new AnyRules()), 1, OPERATOR, FEE);
        if (bonded) bot.mode = Mode.Bonded;
        if (!live) bot.status = Status.Retired;
    }
}
