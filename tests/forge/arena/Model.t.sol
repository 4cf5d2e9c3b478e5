// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import "../support/Signing.sol";

/// @dev A model check of G2 to G5 on tic-tac-toe, through the contract itself. It takes each move of each
/// position, with either side starting. The two sides stop there, and then do all that they can to the ledger.
/// A line matters to the arena only by its length, its position and its hash, so lines that transpose are merged.
/// The long profile checks all 16,167 moves, and the default one a random line from each opening.
contract ModelTest is Signing {
    uint32 private constant BONDED = 1;
    uint32 private constant ENFORCED = 2;
    uint256 private constant START = 1_800_000_000;

    /// @dev A line in which the bot claims each position's value, whatever it plays.
    struct Node {
        bool botFirst;
        bytes plies;
        uint256 position;
        Outcome outcome;
        // The same line without its last ply, and with another ply in its place. Either may be empty.
        bytes prefix;
        bytes fork;
        // Zero if every claim is true.
        uint256 firstFalsePly;
    }

    IGame private game;
    bool private exhaustive;
    uint256 private moves;
    mapping(uint256 position => bool) private seen;

    error Passed();

    function setUp() public override {
        super.setUp();
        game = IGame(deployShipped("TicTacToe"));
        _register(_bonded(address(game), 9, 0));
        _register(_enforced(address(game), 9, 0));
        exhaustive = keccak256(bytes(vm.envOr("FOUNDRY_PROFILE", ""))) == keccak256("long");
    }

    function test_G2toG5_thePlayerStarting() public {
        _exploreAll(false);
    }

    function test_G2toG5_theBotStarting() public {
        _exploreAll(true);
    }

    /// @dev This and `check` are called from outside, so that each node gets fresh memory.
    function explore(Node memory node) external {
        if (node.outcome != Outcome.Ongoing || seen[node.position]) return;
        seen[node.position] = true;
        uint256[] memory list = game.moves(node.position);
        uint256 chosen = uint256(keccak256(node.plies)) % list.length;
        for (uint256 i; i < list.length; ++i) {
            if (!exhaustive && node.plies.length != 0 && i != chosen) continue;
            Node memory child = _child(node, uint32(list[i]));
            if (list.length > 1) child.fork = _child(node, uint32(list[(i + 1) % list.length])).plies;
            ++moves;
            vm.warp(START);
            vm.expectRevert(_error(Passed.selector));
            this.check(child);
            this.explore(child);
        }
    }

    /// @dev Reverting undoes the check. A snapshot would keep its logs, and copy them all for each later one.
    function check(Node memory node) external {
        Opening memory o = _opening(BONDED, node.botFirst);
        _G4andG5(o, node);
        _G3(o, node);
        _G2(o, node);
        _G2enforced(node);
        revert Passed();
    }

    /// @dev Each side records the line, its prefix and a fork, and resigns. No money moves and no clock runs.
    function _G4andG5(Opening memory o, Node memory node) private {
        Transcript memory t = _signed(o, node.plies);
        _expect(_enter(t), _ending(node));
        vm.assertEq(_history(_enter(t)), _history(1));
        if (node.prefix.length != 0) _expect(_enter(_signed(o, node.prefix)), Ending.Adjourned);
        if (node.fork.length != 0) _enter(_signed(o, node.fork));
        for (uint256 side; side < 2; ++side) {
            Transcript memory resigned =
                _signed(o, node.plies, side == 0 ? Ending.PlayerResigned : Ending.BotResigned);
            if (node.outcome == Outcome.Ongoing) _expect(_enter(resigned), resigned.declared);
            else _notRecorded(resigned, _error(IArena.MatchOver.selector, uint256(_ending(node))));
        }

        (bool continued,) = _send(OPERATOR, FEE, abi.encodeCall(arena.continueMatch, t));
        vm.assertTrue(!continued, "the operator started the player's clock");
        _wait(MOVE_CLOCK + 1);
        MatchView[] memory all = arena.matches(1, 9, 0, address(0));
        for (uint256 i; i < all.length; ++i) {
            bytes memory over = _error(IArena.MatchOver.selector, uint256(all[i].ending));
            _refused(OPERATOR, abi.encodeCall(arena.claimTime, (all[i].id, all[i].history)), over);
        }
        _expectCredits(0, 0, 0);
        vm.assertEq(address(arena).balance, BOND);
    }

    /// @dev In the last second, and whatever is on the ledger, the player makes the bot move or lose.
    function _G3(Opening memory o, Node memory node) private {
        vm.warp(o.expires);
        Transcript memory t = _continuation(o, node.plies, PLAYER);
        if (node.outcome != Outcome.Ongoing) {
            return _notContinued(t, _error(IArena.MatchOver.selector, uint256(_ending(node))));
        }
        uint32 id = _continueToTheBotsTurn(t);
        if (_match(id).ending != Ending.None) return _expectCredits(0, FEE, 0);
        _wait(MOVE_CLOCK + 1);
        _accepted(PLAYER, abi.encodeCall(arena.claimTime, (id, _history(id))));
        _expect(id, Ending.BotTimedOut);
        _expectCredits(0, FEE, 0);

        id = _continueToTheBotsTurn(_continuation(_opening(BONDED, node.botFirst), node.plies, PLAYER));
        _move(id, uint32(game.moves(_match(id).position)[0]), 0);
        _expectCredits(FEE, FEE, 0);
    }

    function _continueToTheBotsTurn(Transcript memory t) private returns (uint32 id) {
        id = _continue(t, FEE);
        if (!_botToMove(_match(id))) _move(id, uint32(game.moves(_match(id).position)[0]), 0);
    }

    /// @dev In the last second after the bot has retired, its last claim falls exactly if it is false: as it
    /// was made, and with its score changed.
    function _G2(Opening memory o, Node memory node) private {
        uint256 ply = node.plies.length / 6;
        if ((ply % 2 == 1) != node.botFirst) --ply;
        if (ply == 0) return;
        _retire(BONDED);
        _wait(WINDOW - 1);

        bytes memory plies = bytes.concat(node.plies);
        for (uint256 round; round < 2; ++round) {
            uint32 id = _enter(_signed(o, plies));
            Proof memory claim = _proof(id, ply);
            (, int256 score, int256 value) = game.verify(claim.position, claim.move, 9, 0);
            Attack attack = score < claim.score ? Attack.Worse : Attack.Better;
            uint32 disputeId = _challenge(id, ply, attack, _bestMove(claim.position, 9));
            for (Dispute memory d = _dispute(disputeId); d.verdict == Verdict.Open; d = _dispute(disputeId)) {
                _argue(disputeId, _bestMove(d.position, 9 - d.step));
            }
            vm.assertEq(_match(id).ending == Ending.Refuted, claim.score != score || score != value);
            plies[6 * ply - 1] ^= 0x01;
        }
    }

    function _G2enforced(Node memory node) private {
        MatchView memory m = _match(_enter(_signed(_opening(ENFORCED, node.botFirst), node.plies)));
        _expect(m.id, node.firstFalsePly == 0 ? _ending(node) : Ending.Refuted);
        vm.assertEq(m.ply, node.firstFalsePly == 0 ? node.plies.length / 6 : node.firstFalsePly);
    }

    function _exploreAll(bool botFirst) private {
        this.explore(Node(botFirst, "", game.start(), Outcome.Ongoing, "", "", 0));
        vm.assertTrue(exhaustive ? moves == 16_167 : moves > 50, "moves were left out");
    }

    function _child(Node memory node, uint32 move) private view returns (Node memory child) {
        (child.botFirst, child.prefix, child.firstFalsePly) = (node.botFirst, node.plies, node.firstFalsePly);
        (child.position, child.outcome) = game.play(node.position, move);
        (uint256 ply, int256 value) = (node.plies.length / 6 + 1, 0);
        if ((ply % 2 == 1) == node.botFirst) {
            bool optimal;
            (optimal,, value) = game.verify(node.position, move, 9, 0);
            if (!optimal && child.firstFalsePly == 0) child.firstFalsePly = ply;
        }
        child.plies = bytes.concat(node.plies, _ply(move, int16(value)));
    }

    function _bestMove(uint256 position, uint256 depth) private view returns (uint32) {
        (uint256[] memory list, int256 value) = (game.moves(position), game.value(position, depth, 0));
        uint256 i = 0;
        while (!game.check(position, list[i], value, depth, 0, 0)) ++i;
        return uint32(list[i]);
    }

    /// @dev A game of tic-tac-toe is won by the side that moved last, or drawn.
    function _ending(Node memory node) private pure returns (Ending) {
        if (node.outcome == Outcome.Ongoing) return Ending.Adjourned;
        if (node.outcome == Outcome.Drawn) return Ending.Drawn;
        return (node.plies.length / 6 % 2 == 1) == node.botFirst ? Ending.BotWon : Ending.PlayerWon;
    }
}
