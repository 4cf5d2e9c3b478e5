// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Disputes} from "./arena/Disputes.sol";
import {Ending, Header} from "./arena/Header.sol";
import {Bot, Dispute, Match} from "./arena/Types.sol";

/// @notice A match as readers see it.
struct MatchView {
    uint32 id;
    uint32 botId;
    address player;
    bool botFirst;
    uint16 ply;
    Ending ending;
    uint256 position;
    bytes24 history;
    uint32 movedAt;
    uint32 lastBlock;
}

/// @title The ledger of bots, matches and disputes, for any game
/// @notice It has no owner and cannot be upgraded. This file holds its views: with them, finding a bot,
/// a match or a dispute needs no logs.
contract Arena is Disputes {
    /// @notice Where the arena's logs begin, and the highest id of each kind. Ids start at 1.
    function counts()
        external
        view
        returns (uint64 deploymentBlock, uint32 botCount, uint32 matchCount, uint32 disputeCount)
    {
        return (_deploymentBlock, _botCount, _matchCount, _disputeCount);
    }

    /// @notice Up to `count` bots, from id `first`.
    function bots(uint32 first, uint32 count) external view returns (Bot[] memory page) {
        page = new Bot[](_pageSize(first, count, _botCount));
        for (uint32 i; i < page.length; ++i) {
            page[i] = _bots[first + i];
        }
    }

    /// @notice Up to `count` disputes, from id `first`.
    function disputes(uint32 first, uint32 count) external view returns (Dispute[] memory page) {
        page = new Dispute[](_pageSize(first, count, _disputeCount));
        for (uint32 i; i < page.length; ++i) {
            page[i] = _disputes[first + i];
        }
    }

    /// @notice Of the `count` matches from id `first`, those of this bot and this player. Zero means any.
    function matches(uint32 first, uint32 count, uint32 botId, address player)
        external
        view
        returns (MatchView[] memory)
    {
        uint32[] memory ids = new uint32[](_pageSize(first, count, _matchCount));
        uint256 found = 0;
        for (uint32 i; i < ids.length; ++i) {
            Header header = _matches[first + i].header;
            if (
                (botId == 0 || header.botId() == botId) && (player == address(0) || header.player() == player)
            ) {
                ids[found++] = first + i;
            }
        }
        return _views(ids, found);
    }

    /// @notice The matches with these ids. Reverts if one does not exist.
    function matchesById(uint32[] memory ids) external view returns (MatchView[] memory) {
        return _views(ids, ids.length);
    }

    function _views(uint32[] memory ids, uint256 length) private view returns (MatchView[] memory page) {
        page = new MatchView[](length);
        for (uint256 i; i < length; ++i) {
            (Match storage m, Header header) = _knownMatch(ids[i]);
            page[i] = MatchView({
                id: ids[i],
                botId: header.botId(),
                player: header.player(),
                botFirst: header.botFirst(),
                ply: header.ply(),
                ending: header.ending(),
                position: _position(m),
                history: m.history,
                movedAt: m.movedAt,
                lastBlock: header.lastBlock()
            });
        }
    }

    function _pageSize(uint32 first, uint32 count, uint32 highest) private pure returns (uint32) {
        if (first == 0 || first > highest) return 0;
        return count > highest - first ? highest - first + 1 : count;
    }
}
