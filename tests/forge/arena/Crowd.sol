// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Fault, NOISY} from "../support/Puppet.sol";
import {Reenterer, Refuser} from "../support/Receivers.sol";
import {Tree} from "../support/Tree.sol";
import {Vm} from "../support/Vm.sol";
import "../support/Signing.sol";

/// @dev Many parties doing anything at all, most of it allowed. OPERATOR alone is honest: its bots play the
/// random tree, claim only the truth and always answer before time passes.
abstract contract Crowd is Signing {
    Tree internal tree;
    Puppet internal hostile;
    address[4] internal accounts;

    uint256 internal burnt;
    mapping(uint32 botId => uint256) internal slashings;
    // How many of a match's plies came from its transcript.
    mapping(uint32 matchId => uint256) internal signedPlies;
    // What the operator has been paid from an open dispute's stake, counted move by move.
    mapping(uint32 disputeId => uint256) internal instalments;
    uint256 private _dice;
    // The last opening that was signed, which the next line may fork.
    Opening private _lastOpening;

    function setUp() public virtual override {
        super.setUp();
        tree = Tree(deploy("Tree", "Tree.sol:Tree"));
        hostile = Puppet(deploy("Puppet", "Puppet.sol:Puppet"));
        accounts = [PLAYER, CHALLENGER, address(new Refuser()), address(new Reenterer())];
        vm.deal(accounts[2], 10_000 ether);
        vm.deal(accounts[3], 10_000 ether);
        _register(_bonded(address(tree), 3, 2));
        for (uint256 i; i < 3; ++i) {
            _newBot();
        }
    }

    function act(uint256 seed) public {
        _dice = seed;
        vm.recordLogs();
        uint256 deed = _roll(100);
        if (deed < 6) _newBot();
        else if (deed < 14) _newMatch();
        else if (deed < 19) _recordAtRandom();
        else if (deed < 24) _continueAtRandom();
        else if (deed < 44) _moveAtRandom();
        else if (deed < 59) _challengeAtRandom();
        else if (deed < 73) _argueAtRandom();
        else if (deed < 80) _endAtRandom();
        else if (deed < 88) _manageBot();
        else if (deed < 92) _withdrawAtRandom();
        else if (deed < 95) hostile.setFault(Fault(_roll(2) * _roll(8)));
        else _wait([MOVE_CLOCK, DISPUTE_CLOCK, WINDOW][_roll(3)] * _roll(4) / 2 + _roll(2));
        _answerHonestly();
        _noteSlashings();
    }

    function _noteSlashings() internal {
        Vm.Log[] memory logs = vm.getRecordedLogs();
        for (uint256 i; i < logs.length; ++i) {
            if (logs[i].topics[0] != IArena.BondSlashed.selector) continue;
            ++slashings[uint32(uint256(logs[i].topics[1]))];
            burnt += abi.decode(logs[i].data, (uint256));
        }
    }

    function _newBot() private {
        bool honest = _roll(4) == 0;
        address game = honest ? address(tree) : address(_roll(2) == 0 ? puppet : hostile);
        Terms memory terms =
            _roll(4) == 0 ? _enforced(game, 2, 1) : _bonded(game, uint8(1 + _roll(3)), uint8(_roll(3)));
        terms.fee = uint96(_roll(3) * _roll(1 ether));
        if (terms.mode == Mode.Bonded) {
            terms.stake = uint80(1 + _roll(STAKE));
            terms.bond = uint80(8 * terms.stake + _roll(BOND));
        }
        _send(honest ? OPERATOR : _anyone(), terms.bond, abi.encodeCall(arena.register, terms));
    }

    function _newMatch() private {
        (, uint32 bots,,) = arena.counts();
        uint32 id = _roll(4) == 0 ? 1 : _recent(bots);
        tree.plant(_dice);
        _send(_anyone(), _bot(id).fee, abi.encodeCall(arena.open, (id, _termsHash(id), _roll(3) != 0)));
    }

    function _recordAtRandom() private {
        Ending[6] memory declared = [
            Ending.None,
            Ending.None,
            Ending.None,
            Ending.PlayerResigned,
            Ending.BotResigned,
            Ending.Repetition
        ];
        (Opening memory o, bytes memory plies) = _anyLine();
        if (plies.length == 0) return;
        Transcript memory t = _signed(o, plies, declared[_roll(6)]);
        bytes[] memory batch = new bytes[](3);
        (batch[0], batch[2]) = (abi.encode(t), abi.encode(t));

        bytes memory before = _money();
        bytes memory call = _roll(3) == 0
            ? abi.encodeCall(arena.recordBatch, (batch, 1_000_000))
            : abi.encodeCall(arena.record, t);
        _submit(t, _anyone(), 0, call);
        vm.assertEq(_money(), before);
    }

    function _continueAtRandom() private {
        (Opening memory o, bytes memory plies) = _anyLine();
        if (plies.length == 0) return;
        address account = _anyone();
        Transcript memory t = _continuation(o, plies, account);
        uint32 earlier = arena.continuedAs(_hash(o));
        _submit(
            t,
            account,
            _roll(5) == 0 ? _roll(1 ether) : _bot(o.botId).fee,
            abi.encodeCall(arena.continueMatch, t)
        );
        vm.assertTrue(
            earlier == 0 || arena.continuedAs(_hash(o)) == earlier, "an opening was continued twice"
        );
    }

    function _submit(Transcript memory t, address sender, uint256 value, bytes memory call) private {
        (,, uint32 id,) = arena.counts();
        _send(sender, value, call);
        (,, uint32 last,) = arena.counts();
        while (id++ < last) {
            _file(id, t);
            signedPlies[id] = _match(id).ply;
        }
    }

    /// @dev A few plies, mostly legal, of any bot in any state. There are none if its rules are failing.
    function _anyLine() private returns (Opening memory o, bytes memory plies) {
        (, uint32 bots,,) = arena.counts();
        if (_lastOpening.botId == 0 || _roll(3) != 0) {
            _lastOpening = _opening(_roll(3) == 0 ? uint32(1 + _roll(bots)) : _recent(bots), _roll(2) == 0);
            if (_roll(3) == 0) _lastOpening.player = visitor;
        }
        o = _lastOpening;
        Bot memory bot = _bot(o.botId);
        if (bot.game == address(hostile) && hostile.fault() != Fault.None) return (o, plies);

        (uint256 position, Outcome outcome) = (IGame(bot.game).start(), Outcome.Ongoing);
        for (uint256 ply; outcome == Outcome.Ongoing && (ply == 0 || _roll(4) != 0); ++ply) {
            (uint32 move, int256 score) = (_anyMove(bot, position), 0);
            if ((ply % 2 == 0) == o.botFirst) {
                if (bot.operator == OPERATOR) (move, score) = _best(bot, position, 0);
                else score = int256(_roll(6)) - 1;
            }
            plies = bytes.concat(plies, _ply(move, int16(score)));
            (position, outcome) = IGame(bot.game).play(position, move);
        }
    }

    function _money() private view returns (bytes memory all) {
        all = abi.encode(address(arena).balance, arena.credit(OPERATOR), arena.credit(visitor));
        for (uint256 i; i < accounts.length; ++i) {
            all = abi.encodePacked(all, arena.credit(accounts[i]));
        }
    }

    function _moveAtRandom() private {
        (MatchView memory m, Bot memory bot) = _anyMatch();
        if (m.id == 0 || (_botToMove(m) && bot.operator == OPERATOR)) return;
        (uint32 move, int16 score) = (_anyMove(bot, m.position), int16(uint16(_roll(6))) - 1);
        (bool done,) = _botToMove(m)
            ? _send(bot.operator, 0, abi.encodeCall(arena.claim, (m.id, m.history, move, score, 0)))
            : _send(m.player, 0, abi.encodeCall(arena.play, (m.id, m.history, move)));
        if (done) _record(m, move, score);
    }

    function _challengeAtRandom() private {
        (MatchView memory m, Bot memory bot) = _anyMatch();
        if (m.ply == 0) return;
        Proof memory proof = _proof(m.id, 1 + _roll(m.ply));
        uint32 better = _anyMove(bot, proof.position);
        _send(_anyone(), bot.stake, abi.encodeCall(arena.challenge, (m.id, proof, Attack(_roll(2)), better)));
    }

    function _argueAtRandom() private {
        (,,, uint32 disputes) = arena.counts();
        if (disputes == 0) return;
        uint32 id = _recent(disputes);
        Dispute memory d = _dispute(id);
        _send(_anyone(), 0, abi.encodeCall(arena.expire, (id, d.history)));
        if (_disputant(d) == OPERATOR) return;
        if (_roll(3) == 0) _send(_disputant(d), 0, abi.encodeCall(arena.stop, (id, d.history)));
        uint32 move = _anyMove(_bot(_match(d.matchId).botId), d.position);
        (bool done,) = _send(_disputant(d), 0, abi.encodeCall(arena.argue, (id, d.history, move)));
        if (done) _noteInstalment(id, d);
    }

    /// @dev `before` is the dispute as it stood before a move that was accepted.
    function _noteInstalment(uint32 id, Dispute memory before) private {
        Bot memory bot = _bot(_match(before.matchId).botId);
        if (!_challengerToMove(before)) instalments[id] += bot.stake / (bot.depth + bot.extension);
    }

    function _endAtRandom() private {
        (MatchView memory m, Bot memory bot) = _anyMatch();
        address party = _roll(2) == 0 || bot.operator == OPERATOR ? m.player : bot.operator;
        _send(party, 0, abi.encodeCall(arena.award, (m.id, m.history)));
        _send(party, 0, abi.encodeCall(arena.claimTime, (m.id, m.history)));
        if (m.ply > 1) {
            (Proof memory first, Proof memory second) = (_proof(m.id, m.ply - 1), _proof(m.id, m.ply));
            _send(party, 0, abi.encodeCall(arena.claimRepetition, (m.id, m.history, first, second)));
        }
        if (_roll(2) == 0) _send(party, 0, abi.encodeCall(arena.resign, (m.id, m.history)));
    }

    function _manageBot() private {
        (, uint32 bots,,) = arena.counts();
        uint32 id = uint32(2 + _roll(bots - 1));
        address sender = _roll(4) == 0 ? _anyone() : _bot(id).operator;
        _send(sender, 0, abi.encodeCall(arena.setPaused, (id, _roll(3) == 0)));
        if (_roll(2) == 0) _send(sender, 0, abi.encodeCall(arena.retire, id));
        _send(sender, 0, abi.encodeCall(arena.releaseBond, id));
    }

    function _withdrawAtRandom() private {
        address account = _anyone();
        _send(account, 0, abi.encodeCall(arena.withdraw, _roll(2) == 0 ? account : _anyone()));
    }

    /// @dev Only the last deed can have given the honest side a turn, and it touched a recent id.
    function _answerHonestly() private {
        (,, uint32 matches, uint32 disputes) = arena.counts();
        for (uint32 id = matches; id > 0 && id + 5 > matches; --id) {
            MatchView memory m = _match(id);
            if (m.ending != Ending.None || !_botToMove(m)) continue;
            Bot memory bot = _bot(m.botId);
            if (bot.operator != OPERATOR || bot.status >= Status.Retired) continue;
            (uint32 move, int256 score) = _best(bot, m.position, 0);
            _move(id, move, int16(score));
        }
        for (uint32 id = disputes; id > 0 && id + 5 > disputes; --id) {
            Dispute memory d = _dispute(id);
            if (d.verdict != Verdict.Open || _disputant(d) != OPERATOR) continue;
            (uint32 move,) = _best(_bot(_match(d.matchId).botId), d.position, d.step);
            if (move < tree.moveCount(d.position)) _argue(id, move);
            else _stop(id);
            _noteInstalment(id, d);
        }
    }

    /// @dev The best move, or the count of moves where only a stop reaches the value.
    function _best(Bot memory bot, uint256 position, uint16 step)
        private
        view
        returns (uint32 move, int256 value)
    {
        (int256 depth, int256 extension) = (int256(int8(bot.depth)) - int16(step), int8(bot.extension));
        value = tree.plainValue(position, depth, extension);
        for (; move < tree.moveCount(position); ++move) {
            bool allowed = depth > 0 || tree.isNoisy(position, move);
            if (allowed && tree.plainScore(position, move, depth, extension) == value) break;
        }
    }

    function _anyMove(Bot memory bot, uint256 position) private returns (uint32) {
        if (bot.game == address(tree)) return uint32(_roll(tree.moveCount(position)));
        return uint32(_roll(3) | (_roll(8) == 0 ? _roll(4) << 16 : 0) | (_roll(4) == 0 ? 0 : NOISY));
    }

    function _anyMatch() private returns (MatchView memory m, Bot memory bot) {
        (,, uint32 matches,) = arena.counts();
        if (matches == 0) return (m, bot);
        m = _match(_recent(matches));
        bot = _bot(m.botId);
    }

    function _anyone() private returns (address) {
        return accounts[_roll(accounts.length)];
    }

    /// @dev One of the last five ids, since older things have mostly ended.
    function _recent(uint32 highest) private returns (uint32) {
        return highest - uint32(_roll(highest < 5 ? highest : 5));
    }

    function _roll(uint256 sides) private returns (uint256) {
        _dice = uint256(keccak256(abi.encode(_dice)));
        return _dice % sides;
    }
}
