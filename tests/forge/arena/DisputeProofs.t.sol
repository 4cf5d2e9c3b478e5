// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Arena} from "../../../contracts/Arena.sol";
import {Outcome} from "../../../contracts/IGame.sol";
import {Headers, KEYLESS} from "../../../contracts/arena/Header.sol";
import {History} from "../../../contracts/arena/History.sol";
import {Attack, Bot, Dispute, Mode, Proof, Status, Verdict} from "../../../contracts/arena/Types.sol";
import {vm} from "../support/Vm.sol";

/// @dev Every move is legal and noisy. An odd one draws the game, and any position is worth nothing.
contract DrawingRules {
    function play(uint256, uint256 move) external pure returns (uint256, Outcome) {
        return (0, move & 1 == 0 ? Outcome.Ongoing : Outcome.Drawn);
    }

    function isNoisy(uint256, uint256) external pure returns (bool) {
        return true;
    }

    function evaluate(uint256) external pure returns (int256) {
        return 0;
    }
}

/// @title Where a dispute's ether goes, for any stake, bond and claim and however it ends, by Halmos
contract DisputeProofs is Arena {
    address private constant OPERATOR = address(0xA1);
    address private constant PLAYER = address(0xA2);
    address private constant CHALLENGER = address(0xA3);

    struct Case {
        uint80 stake;
        uint80 bond;
        int16 score;
        bool better;
        bool keyless;
        // For each step of the line: a move, or 2 to stop, or 3 to let the clock run out.
        uint8[5] deeds;
    }

    function check_etherIsConserved_atDepth1WithNoExtension(Case calldata c) public {
        _prove(c, 1, 0);
    }

    function check_etherIsConserved_atDepth2WithExtension2(Case calldata c) public {
        _prove(c, 2, 2);
    }

    function check_etherIsConserved_atDepth3WithExtension2(Case calldata c) public {
        _prove(c, 3, 2);
    }

    function _prove(Case calldata c, uint8 depth, uint8 extension) private {
        Dispute storage d = _challenged(c, depth, extension);
        uint256 paid = 0;
        for (uint256 i = 1; d.verdict == Verdict.Open; ++i) {
            assert(credit[OPERATOR] == paid && credit[CHALLENGER] == 0 && credit[PLAYER] == 0);
            bool operators = (i % 2 == 1) == c.better;
            if (c.deeds[i] == 3) vm.warp(uint256(d.deadline) + 1);
            bytes24 history = d.history;
            vm.prank(operators ? OPERATOR : CHALLENGER);
            if (c.deeds[i] == 3) this.expire(1, history);
            else if (c.deeds[i] == 2) this.stop(1, history);
            else this.argue(1, history, c.deeds[i]);
            if (operators && d.verdict == Verdict.Open) paid += c.stake / (uint256(depth) + extension);
        }

        bool slashed = _bots[1].status == Status.Slashed;
        assert(slashed == (d.verdict == Verdict.Refuted || d.verdict == Verdict.Forfeited));
        uint256 share = slashed ? c.bond / 4 : 0;
        assert(credit[OPERATOR] == (slashed ? paid : c.stake));
        assert(credit[PLAYER] == (c.keyless ? 0 : share));
        assert(credit[OPERATOR] + credit[CHALLENGER] + credit[PLAYER] == c.stake + 2 * share);
    }

    function _challenged(Case calldata c, uint8 depth, uint8 extension) private returns (Dispute storage) {
        Bot storage bot = _bots[1];
        (bot.game, bot.depth, bot.extension) = (address(new DrawingRules()), depth, extension);
        (bot.mode, bot.operator, bot.bond, bot.stake) = (Mode.Bonded, OPERATOR, c.bond, c.stake);
        (bot.window, bot.disputeClock) = (1 days, 1 hours);

        Proof memory proof = Proof(0, 0, c.deeds[0], c.score, new bytes32[](0));
        _matches[1].header = Headers.opened(PLAYER, 1, true).moved(1);
        if (c.keyless) _matches[1].header = _matches[1].header.with(KEYLESS);
        _store(_matches[1], History.extend(0, History.link(0, proof.move, proof.score)), 0);

        vm.deal(CHALLENGER, c.stake);
        vm.prank(CHALLENGER);
        if (c.better) this.challenge{value: c.stake}(1, proof, Attack.Better, proof.move);
        else this.challenge{value: c.stake}(1, proof, Attack.Worse, 0);
        return _disputes[1];
    }
}
