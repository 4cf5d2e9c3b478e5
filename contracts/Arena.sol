// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "./IArena.sol";
import {Disputes} from "./arena/Disputes.sol";
import {Header} from "./arena/Header.sol";
import {Records} from "./arena/Records.sol";
import {Bot, Dispute, Match, MatchView} from "./arena/Types.sol";

/// @title The ledger of bots, matches and disputes, for any game
/// @notice It has no owner and cannot be upgraded. This file holds its views: with them, finding a bot,
/// a match or a dispute needs no logs.
// The order of the bases keeps version 1's storage layout, which the embedded chain's upgrade relies on.
contract Arena is Disputes, Records {
    /// @inheritdoc IArena
    function counts()
        external
        view
        returns (uint64 deploymentBlock, uint32 botCount, uint32 matchCount, uint32 disputeCount)
    {
        return (_deploymentBlock, _botCount, _matchCount, _disputeCount);
    }

    /// @inheritdoc IArena
    function bots(uint32 first, uint32 count) external view returns (Bot[] memory page) {
        page = new Bot[](_pageSize(first, count, _botCount));
        for (uint32 i; i < page.length; ++i) {
            page[i] = _bots[first + i];
        }
    }

    /// @inheritdoc IArena
    function disputes(uint32 first, uint32 count) external view returns (Dispute[] memory page) {
        page = new Dispute[](_pageSize(first, count, _disputeCount));
        for (uint32 i; i < page.length; ++i) {
            page[i] = _disputes[first + i];
        }
    }

    /// @inheritdoc IArena
    function matches(uint32 first, uint32 count, uint32 botId, address player)
        external
        view
        returns (MatchView[] memory)
    {
        uint32[] memory ids = new uint32[](_pageSize(first, count, _matchCount));
        uint256 found = 0;
        for (uint32 i; i < ids.length; ++i) {
            Header header = _matches[first + i].header;
            if (header.botId() == 0) continue;
            if (
                (botId == 0 || header.botId() == botId) && (player == address(0) || header.player() == player)
            ) {
                ids[found++] = first + i;
            }
        }
        return _views(ids, found);
    }

    /// @inheritdoc IArena
    function matchesById(uint32[] memory ids) external view returns (MatchView[] memory) {
        return _views(ids, ids.length);
    }

    /// @inheritdoc IArena
    function matchFlags(uint32[] memory ids) external view returns (uint32[] memory flags) {
        flags = new uint32[](ids.length);
        for (uint256 i; i < ids.length; ++i) {
            (, Header header) = _knownMatch(ids[i]);
            flags[i] = header.flags();
        }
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
