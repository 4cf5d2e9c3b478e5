// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Ending, Header, Headers} from "../../../contracts/arena/Header.sol";
import {History} from "../../../contracts/arena/History.sol";
import {Matches} from "../../../contracts/arena/Matches.sol";
import {Proof} from "../../../contracts/arena/Types.sol";

/// @dev The header's plain twin.
struct Fields {
    address player;
    uint32 botId;
    uint32 lastBlock;
    uint16 ply;
    uint8 ending;
    bool botFirst;
}

/// @title The arena's packed words equal their plain twins for every value, by Halmos
contract WordProofs {
    function check_header_reads(Fields memory f) public pure {
        if (f.ending > uint8(type(Ending).max)) return;
        Header header = _pack(f);
        assert(header.player() == f.player && header.botId() == f.botId && header.botFirst() == f.botFirst);
        assert(header.lastBlock() == f.lastBlock && header.ply() == f.ply);
        assert(uint8(header.ending()) == f.ending);
    }

    function check_header_opened(address player, uint32 botId, bool botFirst) public pure {
        _same(Headers.opened(player, botId, botFirst), Fields(player, botId, 0, 0, 0, botFirst));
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

    function check_header_turns(Fields memory f, uint16 number) public pure {
        Header header = _pack(f);
        uint256 botsFirstPly = f.botFirst ? 1 : 2;
        assert(header.isBotPly(number) == (number % 2 == botsFirstPly % 2));
        assert(header.botToMove() == header.isBotPly(uint256(f.ply) + 1));
        assert(header.botHasMoved() == (f.ply >= botsFirstPly));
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

    function _pack(Fields memory f) private pure returns (Header) {
        bytes memory word = abi.encodePacked(f.botFirst, f.ending, f.ply, f.lastBlock, f.botId, f.player);
        return Header.wrap(uint256(bytes32(word)));
    }

    function _same(Header header, Fields memory f) private pure {
        assert(Header.unwrap(header) == Header.unwrap(_pack(f)));
    }
}

/// @title A match gives back any position that it was given, whatever it held before, by Halmos
contract PositionProofs is Matches {
    function check_position_roundTrip(uint256 older, uint256 newer, bytes24 history) public {
        _store(_matches[1], 0, older);
        _store(_matches[1], history, newer);
        assert(_position(_matches[1]) == newer && _matches[1].history == history);
        assert(Header.unwrap(_matches[1].header) == 0);
    }
}
