// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../../contracts/IGame.sol";
import {CONTINUED, FEE_HELD, KEYLESS, RECORDED} from "../../../contracts/arena/Header.sol";
import {Opening, Transcript} from "../../../contracts/arena/Types.sol";
import "./Table.sol";

uint32 constant LIFETIME = 5 days;

/// @dev A table whose parties also sign. It builds transcripts the plain way, with none of the arena's code.
abstract contract Signing is Table {
    uint256 private constant P256_KEY = 5;

    // A player with a P-256 key, as a browser would make.
    address internal visitor;
    uint256 private _salt;

    function setUp() public virtual override {
        super.setUp();
        (uint256 x, uint256 y) = vm.publicKeyP256(P256_KEY);
        visitor = address(uint160(uint256(keccak256(abi.encode(x, y)))));
    }

    // Deeds.

    function _enter(Transcript memory t) internal returns (uint32 matchId) {
        vm.prank(STRANGER);
        Ending ending;
        (matchId, ending) = arena.record(t);
        _expect(matchId, ending);
        _file(matchId, t);
    }

    function _continue(Transcript memory t, uint256 payment) internal returns (uint32 matchId) {
        vm.prank(PLAYER);
        Ending ending;
        (matchId, ending) = arena.continueMatch{value: payment}(t);
        _expect(matchId, ending);
        _file(matchId, t);
    }

    /// @dev Notes a recorded match's plies for later proofs, and holds the stored match to them.
    function _file(uint32 matchId, Transcript memory t) internal {
        (Proof[] memory steps, MatchView memory m) = (_walk(t.opening, t.plies), _match(matchId));
        vm.assertEq(m.history, steps[m.ply].previous);
        vm.assertEq(m.position, steps[m.ply].position);
        for (uint256 i; i < m.ply; ++i) {
            _plies[matchId].push(steps[i]);
        }
    }

    function _notRecorded(Transcript memory t, bytes memory expected) internal {
        _refused(STRANGER, abi.encodeCall(arena.record, t), expected);
    }

    function _notContinued(Transcript memory t, bytes memory expected) internal {
        _refused(PLAYER, FEE, abi.encodeCall(arena.continueMatch, t), expected);
    }

    // Transcripts.

    function _opening(uint32 botId, bool botFirst) internal returns (Opening memory) {
        uint32 expires = uint32(block.timestamp) + LIFETIME;
        return Opening(botId, _termsHash(botId), botFirst, PLAYER, keccak256(abi.encode(++_salt)), expires);
    }

    function _signed(Opening memory o, bytes memory plies) internal view returns (Transcript memory) {
        return _signed(o, plies, Ending.None);
    }

    /// @dev Each side signs its own last ply, and the side that declares an ending signs that instead.
    function _signed(Opening memory o, bytes memory plies, Ending declared)
        internal
        view
        returns (Transcript memory t)
    {
        (t.opening, t.plies, t.declared) = (o, plies, declared);
        Proof[] memory steps = _walk(o, plies);
        uint256 last = steps.length - 1;
        bool botToMove = (last % 2 == 0) == o.botFirst;
        for (uint256 side; side < 2; ++side) {
            bool isBot = side == 1;
            (string memory kind, uint256 ply) = ("Ply", isBot == botToMove && last > 0 ? last - 1 : last);
            if (declared == (isBot ? Ending.BotResigned : Ending.PlayerResigned)) {
                (kind, ply) = ("Resignation", last);
            }
            if (declared == Ending.Repetition && isBot == botToMove) (kind, ply) = ("Repetition", last);
            bytes32 digest = _message(kind, o, ply, steps[ply].previous);
            if (isBot) t.botSignature = _sign(_bot(o.botId).operator, digest);
            else t.playerSignature = _sign(o.player, digest);
        }
    }

    function _continuation(Opening memory o, bytes memory plies, address account)
        internal
        view
        returns (Transcript memory t)
    {
        t = _signed(o, plies);
        uint256 last = plies.length / 6;
        bytes32 kind = keccak256("Continuation(bytes32 opening,uint16 ply,bytes24 history,address account)");
        bytes24 history = _walk(o, plies)[last].previous;
        t.playerSignature = _sign(o.player, _digest(abi.encode(kind, _hash(o), last, history, account)));
    }

    /// @dev Each ply, and then one more entry with the last history and position. An illegal move changes no position.
    function _walk(Opening memory o, bytes memory plies) internal view returns (Proof[] memory steps) {
        IGame game = IGame(_bot(o.botId).game);
        steps = new Proof[](plies.length / 6 + 1);
        (steps[0].previous, steps[0].position) = (bytes24(_hash(o)), game.start());
        for (uint256 i; i + 1 < steps.length; ++i) {
            (Proof memory step, Proof memory next, uint48 word) = (steps[i], steps[i + 1], 0);
            for (uint256 j; j < 6; ++j) {
                word = word << 8 | uint8(plies[6 * i + j]);
            }
            (step.move, step.score) = (uint32(word >> 16), int16(uint16(word)));
            next.previous = _extend(step.previous, _link(step.position, step.move, step.score));
            try game.play(step.position, step.move) returns (uint256 position, Outcome) {
                next.position = position;
            } catch {
                next.position = step.position;
            }
        }
    }

    function _ply(uint32 move, int16 score) internal pure returns (bytes memory) {
        return abi.encodePacked(move, score);
    }

    /// @dev A ply for each byte, with that move and no score.
    function _line(bytes memory moves) internal pure returns (bytes memory plies) {
        plies = new bytes(6 * moves.length);
        for (uint256 i; i < moves.length; ++i) {
            plies[6 * i + 3] = moves[i];
        }
    }

    // Signatures.

    /// @dev An address with no key here gets the stranger's signature.
    function _sign(address party, bytes32 digest) internal view returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = (0, 0, 0);
        if (party == visitor) {
            (r, s) = vm.signP256(P256_KEY, sha256(abi.encode(digest)));
            (uint256 x, uint256 y) = vm.publicKeyP256(P256_KEY);
            return abi.encode(r, s, x, y);
        }
        (v, r, s) = vm.sign(party == OPERATOR ? 1 : party == PLAYER ? 2 : party == CHALLENGER ? 3 : 4, digest);
        return abi.encodePacked(r, s, v);
    }

    function _message(string memory kind, Opening memory o, uint256 ply, bytes24 history)
        internal
        view
        returns (bytes32)
    {
        bytes32 typeHash = keccak256(abi.encodePacked(kind, "(bytes32 opening,uint16 ply,bytes24 history)"));
        return _digest(abi.encode(typeHash, _hash(o), ply, history));
    }

    function _hash(Opening memory o) internal view returns (bytes32) {
        bytes32 typeHash = keccak256(
            "Opening(uint32 botId,bytes32 termsHash,bool botFirst,address player,bytes32 salt,uint32 expires)"
        );
        return _digest(abi.encode(typeHash, o));
    }

    function _digest(bytes memory encoded) private view returns (bytes32) {
        bytes32 typeHash =
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
        bytes memory domain =
            abi.encode(typeHash, keccak256("plyproof"), keccak256("2"), block.chainid, arena);
        return keccak256(abi.encodePacked("\x19\x01", keccak256(domain), keccak256(encoded)));
    }

    function _badSignature(address party) internal pure returns (bytes memory) {
        return _error(IArena.BadSignature.selector, uint160(party));
    }
}
