// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Arena} from "../../../contracts/Arena.sol";
import {IArena} from "../../../contracts/IArena.sol";
import {Ending} from "../../../contracts/arena/Header.sol";
import {
    Attack,
    Bot,
    Dispute,
    MatchView,
    Mode,
    Proof,
    Status,
    Terms,
    Verdict
} from "../../../contracts/arena/Types.sol";
import {deploy, deployShipped} from "./Deploy.sol";
import {Puppet} from "./Puppet.sol";
import {vm} from "./Vm.sol";

// The accounts of the private keys 1 to 4.
address constant OPERATOR = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;
address constant PLAYER = 0x2B5AD5c4795c026514f8317c7a215E218DcCD6cF;
address constant CHALLENGER = 0x6813Eb9362372EEF6200f3b1dbC3f819671cBA69;
address constant STRANGER = 0x1efF47bc3a10a45D4B230B5d10E37751FE6AA718;

// All different, so that no term can stand in for another. The bond does not divide by four.
uint96 constant FEE = 7 gwei;
uint80 constant BOND = 4 ether + 3;
uint80 constant STAKE = 0.1 ether;
uint32 constant MOVE_CLOCK = 10 minutes;
uint32 constant WINDOW = 2 days;
uint32 constant DISPUTE_CLOCK = 3 hours;

/// @dev An arena, its parties, and a record of each match from which proofs are made.
abstract contract Table {
    Arena internal arena;
    Puppet internal puppet;
    mapping(uint32 matchId => Proof[]) internal _plies;

    function setUp() public virtual {
        vm.warp(1_800_000_000);
        vm.roll(100);
        arena = Arena(deployShipped("Arena"));
        puppet = Puppet(deploy("Puppet", "Puppet.sol:Puppet"));
        for (uint256 key = 1; key <= 4; ++key) {
            vm.deal(vm.addr(key), 10_000 ether);
        }
    }

    // Deeds.

    function _register(Terms memory terms) internal returns (uint32) {
        vm.prank(OPERATOR);
        return arena.register{value: terms.bond}(terms);
    }

    function _open(uint32 botId, bool botFirst) internal returns (uint32) {
        (bytes32 termsHash, uint256 fee) = (_termsHash(botId), _bot(botId).fee);
        vm.prank(PLAYER);
        return arena.open{value: fee}(botId, termsHash, botFirst);
    }

    /// @dev The move of whichever side has the turn.
    function _move(uint32 matchId, uint32 move, int16 score) internal {
        MatchView memory m = _match(matchId);
        if (_botToMove(m)) {
            vm.prank(_bot(m.botId).operator);
            arena.claim(matchId, m.history, move, score, 0);
        } else {
            vm.prank(m.player);
            arena.play(matchId, m.history, move);
        }
        _record(m, move, score);
    }

    function _record(MatchView memory before, uint32 move, int16 score) internal {
        Proof storage ply = _plies[before.id].push();
        (ply.previous, ply.position, ply.move) = (before.history, before.position, move);
        if (_botToMove(before)) ply.score = score;
    }

    /// @dev A new match whose first ply is the bot's claim.
    function _claimed(uint32 botId, uint32 move, int16 score) internal returns (uint32 matchId) {
        matchId = _open(botId, true);
        _move(matchId, move, score);
    }

    function _challenge(uint32 matchId, uint256 ply, Attack attack, uint32 better) internal returns (uint32) {
        vm.prank(CHALLENGER);
        return arena.challenge{value: STAKE}(matchId, _proof(matchId, ply), attack, better);
    }

    function _argue(uint32 disputeId, uint32 move) internal {
        Dispute memory d = _dispute(disputeId);
        vm.prank(_disputant(d));
        arena.argue(disputeId, d.history, move);
    }

    function _stop(uint32 disputeId) internal {
        Dispute memory d = _dispute(disputeId);
        vm.prank(_disputant(d));
        arena.stop(disputeId, d.history);
    }

    function _letExpire(uint32 disputeId) internal {
        Dispute memory d = _dispute(disputeId);
        if (block.timestamp <= d.deadline) vm.warp(d.deadline + 1);
        arena.expire(disputeId, d.history);
    }

    function _retire(uint32 botId) internal {
        vm.prank(_bot(botId).operator);
        arena.retire(botId);
    }

    function _wait(uint256 time) internal {
        vm.warp(block.timestamp + time);
    }

    function _send(address sender, uint256 value, bytes memory call) internal returns (bool, bytes memory) {
        vm.prank(sender);
        return address(arena).call{value: value, gas: 1 << 24}(call);
    }

    // Checks.

    function _accepted(address sender, bytes memory call) internal {
        (bool done, bytes memory reason) = _send(sender, 0, call);
        if (!done) vm.assertEq(reason, "no revert");
    }

    function _refused(address sender, uint256 value, bytes memory call, bytes memory expected) internal {
        (bool done, bytes memory reason) = _send(sender, value, call);
        vm.assertTrue(!done, "the call went through");
        vm.assertEq(reason, expected);
    }

    function _refused(address sender, bytes memory call, bytes memory expected) internal {
        _refused(sender, 0, call, expected);
    }

    function _expect(uint32 matchId, Ending ending) internal view {
        vm.assertEq(uint256(_match(matchId).ending), uint256(ending), "ending");
    }

    function _expect(uint32 disputeId, Verdict verdict) internal view {
        vm.assertEq(uint256(_dispute(disputeId).verdict), uint256(verdict), "verdict");
    }

    function _expect(uint32 botId, Status status) internal view {
        vm.assertEq(uint256(_bot(botId).status), uint256(status), "status");
    }

    function _expectCredits(uint256 operator, uint256 player, uint256 challenger) internal view {
        vm.assertEq(arena.credit(OPERATOR), operator, "the operator's credit");
        vm.assertEq(arena.credit(PLAYER), player, "the player's credit");
        vm.assertEq(arena.credit(CHALLENGER), challenger, "the challenger's credit");
    }

    // Values.

    function _enforced(address game, uint8 depth, uint8 extension) internal pure returns (Terms memory) {
        return Terms(game, depth, extension, Mode.Enforced, MOVE_CLOCK, FEE, 0, 0, 0, 0);
    }

    function _bonded(address game, uint8 depth, uint8 extension) internal pure returns (Terms memory) {
        return Terms(game, depth, extension, Mode.Bonded, MOVE_CLOCK, FEE, BOND, STAKE, WINDOW, DISPUTE_CLOCK);
    }

    function _bot(uint32 botId) internal view returns (Bot memory) {
        return arena.bots(botId, 1)[0];
    }

    function _match(uint32 matchId) internal view returns (MatchView memory) {
        return arena.matches(matchId, 1, 0, address(0))[0];
    }

    function _dispute(uint32 disputeId) internal view returns (Dispute memory) {
        return arena.disputes(disputeId, 1)[0];
    }

    function _history(uint32 matchId) internal view returns (bytes24) {
        return _match(matchId).history;
    }

    function _flags(uint32 matchId) internal view returns (uint256) {
        uint32[] memory ids = new uint32[](1);
        ids[0] = matchId;
        return arena.matchFlags(ids)[0];
    }

    function _termsHash(uint32 botId) internal view returns (bytes32) {
        Bot memory b = _bot(botId);
        Terms memory t =
            Terms(b.game, b.depth, b.extension, b.mode, b.moveClock, b.fee, b.bond, b.stake, 0, 0);
        (t.window, t.disputeClock) = (b.window, b.disputeClock);
        return keccak256(abi.encode(b.operator, t));
    }

    function _proof(uint32 matchId, uint256 ply) internal view returns (Proof memory proof) {
        Proof[] storage plies = _plies[matchId];
        proof = plies[ply - 1];
        proof.links = new bytes32[](plies.length - ply);
        for (uint256 i = ply; i < plies.length; ++i) {
            proof.links[i - ply] = _link(plies[i].position, plies[i].move, plies[i].score);
        }
    }

    function _link(uint256 position, uint32 move, int16 score) internal pure returns (bytes32) {
        return keccak256(abi.encode(position, move, score));
    }

    function _extend(bytes24 history, bytes32 link) internal pure returns (bytes24) {
        return bytes24(keccak256(abi.encode(history, link)));
    }

    function _botToMove(MatchView memory m) internal pure returns (bool) {
        return m.botFirst ? m.ply % 2 == 0 : m.ply % 2 == 1;
    }

    function _challengerToMove(Dispute memory d) internal pure returns (bool) {
        return d.attack == Attack.Better ? d.step % 2 == 0 : d.step % 2 == 1;
    }

    function _disputant(Dispute memory d) internal view returns (address) {
        return _challengerToMove(d) ? d.challenger : _bot(_match(d.matchId).botId).operator;
    }

    function _error(bytes4 selector) internal pure returns (bytes memory) {
        return abi.encodePacked(selector);
    }

    function _error(bytes4 selector, uint256 word) internal pure returns (bytes memory) {
        return abi.encodePacked(selector, word);
    }

    function _error(bytes4 selector, uint256 first, uint256 second) internal pure returns (bytes memory) {
        return abi.encodePacked(selector, first, second);
    }
}
