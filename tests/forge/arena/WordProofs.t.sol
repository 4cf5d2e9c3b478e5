// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Arena} from "../../../contracts/Arena.sol";
import {Plies} from "../../../contracts/Plies.sol";
import {
    CONTINUED,
    Ending,
    FEE_HELD,
    Header,
    Headers,
    KEYLESS,
    RECORDED
} from "../../../contracts/arena/Header.sol";
import {History} from "../../../contracts/arena/History.sol";
import {Replay} from "../../../contracts/arena/Replay.sol";
import {Proof} from "../../../contracts/arena/Types.sol";

/// @dev The header's plain twin.
struct Fields {
    address player;
    uint32 botId;
    uint32 lastBlock;
    uint16 ply;
    uint8 ending;
    bool botFirst;
    bool feeHeld;
    bool recorded;
    bool continued;
    bool keyless;
}

/// @title The arena's packed words equal their plain twins for every value, by Halmos
contract WordProofs {
    function check_header_reads(Fields memory f) public pure {
        if (f.ending > uint8(type(Ending).max)) return;
        Header header = _pack(f);
        assert(header.player() == f.player && header.botId() == f.botId && header.botFirst() == f.botFirst);
        assert(header.lastBlock() == f.lastBlock && header.ply() == f.ply);
        assert(uint8(header.ending()) == f.ending);
        assert(header.has(FEE_HELD) == f.feeHeld && header.has(RECORDED) == f.recorded);
        assert(header.has(CONTINUED) == f.continued && header.has(KEYLESS) == f.keyless);
        assert(header.flags() == _flags(f));
    }

    function check_header_opened(address player, uint32 botId, bool botFirst) public pure {
        _same(
            Headers.opened(player, botId, botFirst),
            Fields(player, botId, 0, 0, 0, botFirst, false, false, false, false)
        );
    }

    function check_header_moved(Fields memory f, uint32 blockNumber) public pure {
        if (f.ply == type(uint16).max) return;
        Header moved = _pack(f).moved(blockNumber);
        (f.ply, f.lastBlock) = (f.ply + 1, blockNumber);
        _same(moved, f);
    }

    function check_header_ended(Fields memory f, Ending how) public pure {
        Header ended = _pack(f).ended(how);
        f.ending = uint8(how);
        _same(ended, f);
    }

    function check_header_withPly(Fields memory f, uint16 number) public pure {
        Header changed = _pack(f).withPly(number);
        f.ply = number;
        _same(changed, f);
    }

    function check_header_playedBy(Fields memory f, address account) public pure {
        Header changed = _pack(f).playedBy(account);
        f.player = account;
        _same(changed, f);
    }

    function check_header_flags(Fields memory f) public pure {
        Header header = _pack(f).with(RECORDED).without(FEE_HELD);
        (f.recorded, f.feeHeld) = (true, false);
        _same(header, f);
        (f.continued, f.keyless, f.feeHeld) = (true, true, true);
        _same(header.with(CONTINUED).with(KEYLESS).with(FEE_HELD), f);
    }

    function check_header_turns(Fields memory f, uint16 number) public pure {
        Header header = _pack(f);
        uint256 botsFirstPly = f.botFirst ? 1 : 2;
        assert(header.isBotPly(number) == (number % 2 == botsFirstPly % 2));
        assert(header.botToMove() == header.isBotPly(uint256(f.ply) + 1));
    }

    /// @dev A cut hash may carry the rest of its word along, which must not count.
    function check_history_extend(bytes32 uncut, bytes32 link) public pure {
        bytes24 history = bytes24(uncut);
        assert(History.extend(history, link) == bytes24(keccak256(abi.encode(history, link))));
    }

    function check_history_replay(Proof calldata proof) public pure {
        bytes32 first = keccak256(abi.encode(proof.position, proof.move, proof.score));
        bytes24 history = bytes24(keccak256(abi.encode(proof.previous, first)));
        for (uint256 i; i < proof.links.length; ++i) {
            history = bytes24(keccak256(abi.encode(history, proof.links[i])));
        }
        assert(History.replay(proof) == history);
    }

    function _flags(Fields memory f) private pure returns (uint8) {
        return (f.feeHeld ? 1 : 0) + (f.recorded ? 2 : 0) + (f.continued ? 4 : 0) + (f.keyless ? 8 : 0);
    }

    function _pack(Fields memory f) private pure returns (Header) {
        uint8 top = 2 * _flags(f) + (f.botFirst ? 1 : 0);
        bytes memory word = abi.encodePacked(top, f.ending, f.ply, f.lastBlock, f.botId, f.player);
        return Header.wrap(uint256(bytes32(word)));
    }

    function _same(Header header, Fields memory f) private pure {
        assert(Header.unwrap(header) == Header.unwrap(_pack(f)));
    }
}

/// @title A match gives back any position that it was given, whatever it held before, by Halmos
contract PositionProofs is Arena {
    function check_position_roundTrip(uint256 older, uint256 newer, bytes24 history) public {
        _store(_matches[1], 0, older);
        _store(_matches[1], history, newer);
        assert(_position(_matches[1]) == newer && _matches[1].history == history);
        assert(Header.unwrap(_matches[1].header) == 0);
    }
}

/// @title A packed line of up to three plies reads and hashes as its plain twin does, by Halmos
contract LineProofs {
    /// @custom:halmos --array-lengths plies=18
    function check_plies_get(bytes calldata plies) public pure {
        for (uint256 i; i < 3; ++i) {
            (uint32 move, int16 score) = Plies.get(plies, i);
            assert(move == uint32(bytes4(plies[6 * i:])) && score == int16(uint16(bytes2(plies[6 * i + 4:]))));
        }
    }

    /// @custom:halmos --array-lengths plies=18,positions=4
    function check_replay_histories(
        bytes32 uncut,
        bool botFirst,
        bytes calldata plies,
        uint256[] memory positions
    ) public view {
        (bytes24 history, bool scored) = (bytes24(uncut), false);
        for (uint256 ply = 1; ply <= 3; ++ply) {
            Header header = Headers.opened(address(0), 0, botFirst).withPly(ply);
            (uint32 move, int16 score) = Plies.get(plies, ply - 1);
            scored = scored || (score != 0 && !header.isBotPly(ply));
            try this.histories(bytes24(uncut), header, plies, positions) returns (
                bytes24 previous, bytes24 last
            ) {
                assert(!scored && previous == history);
                history = History.extend(history, History.link(positions[ply - 1], move, score));
                assert(last == history);
            } catch {
                assert(scored);
            }
        }
    }

    function histories(bytes24 seed, Header header, bytes calldata plies, uint256[] memory positions)
        external
        pure
        returns (bytes24, bytes24)
    {
        return Replay.histories(seed, header, plies, positions);
    }
}
