// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Limits} from "../IGame.sol";
import {Credits} from "./Credits.sol";
import {Bot, Mode, Status, Terms} from "./Types.sol";

/// @title The register of bots, and their bonds
abstract contract Bots is Credits {
    uint32 private constant MIN_MOVE_CLOCK = 1 minutes;
    uint32 private constant MAX_MOVE_CLOCK = 30 days;
    uint32 private constant MIN_WINDOW = 1 hours;
    uint32 private constant MAX_WINDOW = 30 days;
    uint32 private constant MIN_DISPUTE_CLOCK = 1 hours;
    uint32 private constant MAX_DISPUTE_CLOCK = 7 days;
    // An operator that refutes itself burns half its bond, and keeps its instalments, which are under half of
    // each stake. So it cannot gain by that from fewer challenges than this.
    uint256 private constant MIN_STAKES_IN_BOND = 8;

    mapping(uint32 botId => Bot) internal _bots;

    // These share slot 2, which the deployment has paid for. Ids start at 1, unless a development chain
    // presets the counts. The block is not an immutable, so that every arena has the same code.
    uint64 internal _deploymentBlock = uint64(block.number);
    uint32 internal _botCount;
    uint32 internal _matchCount;
    uint32 internal _disputeCount;

    /// @inheritdoc IArena
    function register(Terms calldata terms) external payable returns (uint32 botId) {
        _requireValid(terms);
        _requirePayment(terms.bond);

        botId = ++_botCount;
        _bots[botId] = Bot({
            game: terms.game,
            depth: terms.depth,
            extension: terms.extension,
            mode: terms.mode,
            status: Status.Active,
            moveClock: terms.moveClock,
            retiredAt: 0,
            operator: msg.sender,
            fee: terms.fee,
            bond: terms.bond,
            stake: terms.stake,
            window: terms.window,
            disputeClock: terms.disputeClock,
            openDisputes: 0
        });
        emit BotRegistered(botId, msg.sender, terms);
    }

    /// @inheritdoc IArena
    function setPaused(uint32 botId, bool paused) external {
        _requireOperatorOfLiveBot(botId);
        _setStatus(botId, paused ? Status.Paused : Status.Active);
    }

    /// @inheritdoc IArena
    function retire(uint32 botId) external {
        _requireOperatorOfLiveBot(botId);
        _bots[botId].retiredAt = uint32(block.timestamp);
        _setStatus(botId, Status.Retired);
    }

    /// @inheritdoc IArena
    function releaseBond(uint32 botId) external {
        Bot storage bot = _knownBot(botId);
        if (bot.status != Status.Retired) revert WrongStatus(bot.status);
        uint256 until = uint256(bot.retiredAt) + bot.window;
        if (block.timestamp < until || bot.openDisputes != 0) revert BondLocked(until, bot.openDisputes);

        _setStatus(botId, Status.Released);
        _credit(bot.operator, bot.bond);
    }

    function _setStatus(uint32 botId, Status status) internal {
        _bots[botId].status = status;
        emit BotStatusChanged(botId, status);
    }

    function _knownBot(uint32 botId) internal view returns (Bot storage bot) {
        bot = _bots[botId];
        if (bot.depth == 0) revert UnknownBot(botId);
    }

    function _botWithTerms(uint32 botId, bytes32 termsHash) internal view returns (Bot storage bot) {
        bot = _knownBot(botId);
        bytes32 actual = _termsHash(bot);
        if (actual != termsHash) revert WrongTerms(actual);
    }

    function _isLive(Bot storage bot) internal view returns (bool) {
        return bot.status < Status.Retired;
    }

    function _termsHash(Bot storage bot) private view returns (bytes32) {
        Terms memory terms =
            Terms(bot.game, bot.depth, bot.extension, bot.mode, bot.moveClock, bot.fee, 0, 0, 0, 0);
        if (bot.mode == Mode.Bonded) {
            (terms.bond, terms.stake) = (bot.bond, bot.stake);
            (terms.window, terms.disputeClock) = (bot.window, bot.disputeClock);
        }
        return keccak256(abi.encode(bot.operator, terms));
    }

    function _requireOperatorOfLiveBot(uint32 botId) private view {
        Bot storage bot = _knownBot(botId);
        if (msg.sender != bot.operator) revert NotOperator(bot.operator);
        if (!_isLive(bot)) revert WrongStatus(bot.status);
    }

    function _requireValid(Terms calldata terms) private view {
        Limits memory limits = IGame(terms.game).limits();
        (uint8 maxDepth, uint8 maxExtension) = terms.mode == Mode.Enforced
            ? (limits.enforcedDepth, limits.enforcedExtension)
            : (limits.maxDepth, limits.maxExtension);
        if (terms.depth == 0 || terms.depth > maxDepth || terms.extension > maxExtension) {
            revert SearchNotAllowed(maxDepth, maxExtension);
        }

        _requireBetween(terms.moveClock, MIN_MOVE_CLOCK, MAX_MOVE_CLOCK);
        if (terms.mode == Mode.Enforced) {
            if (terms.bond | terms.stake | terms.window | terms.disputeClock != 0) {
                revert BondTermsMismatch(terms.mode);
            }
        } else {
            if (terms.stake == 0 || terms.stake > terms.bond / MIN_STAKES_IN_BOND) {
                revert BondTermsMismatch(terms.mode);
            }
            _requireBetween(terms.window, MIN_WINDOW, MAX_WINDOW);
            _requireBetween(terms.disputeClock, MIN_DISPUTE_CLOCK, MAX_DISPUTE_CLOCK);
        }
    }

    function _requireBetween(uint32 given, uint32 least, uint32 most) private pure {
        if (given < least || given > most) revert TimeOutOfRange(given, least, most);
    }
}
