// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

enum Ending {
    None,
    // By the rules of the game.
    PlayerWon,
    BotWon,
    Drawn,
    // By the rules of the arena.
    Repetition,
    PlyLimit,
    PlayerResigned,
    BotResigned,
    PlayerTimedOut,
    BotTimedOut,
    BotRetired,
    // By a dispute that the bot lost. These replace any other ending.
    Refuted,
    Forfeited
}

/// @dev Who plays a match and how far it has come. Every move reads most of this, and the compiler would
/// fetch a struct's slot again for each field.
///
///     bits 0-159 player | 160-191 botId | 192-223 lastBlock | 224-239 ply | 240-247 ending | 248 botFirst
type Header is uint256;

using Headers for Header global;

library Headers {
    function opened(address player_, uint32 botId_, bool botFirst_) internal pure returns (Header) {
        return Header.wrap(uint160(player_) | uint256(botId_) << 160 | (botFirst_ ? 1 << 248 : 0));
    }

    /// @dev A match ends long before the count of plies could overflow.
    function moved(Header self, uint32 blockNumber) internal pure returns (Header) {
        unchecked {
            uint256 rest = Header.unwrap(self) & ~(uint256(type(uint32).max) << 192);
            return Header.wrap(rest + (1 << 224) | uint256(blockNumber) << 192);
        }
    }

    function ended(Header self, Ending how) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) & ~(uint256(type(uint8).max) << 240) | uint256(how) << 240);
    }

    function player(Header self) internal pure returns (address) {
        return address(uint160(Header.unwrap(self)));
    }

    function botId(Header self) internal pure returns (uint32) {
        return uint32(Header.unwrap(self) >> 160);
    }

    /// @dev The block of the last move. Each move's event names the block of the one before.
    function lastBlock(Header self) internal pure returns (uint32) {
        return uint32(Header.unwrap(self) >> 192);
    }

    function ply(Header self) internal pure returns (uint16) {
        return uint16(Header.unwrap(self) >> 224);
    }

    function ending(Header self) internal pure returns (Ending) {
        return Ending(uint8(Header.unwrap(self) >> 240));
    }

    function botFirst(Header self) internal pure returns (bool) {
        return Header.unwrap(self) >> 248 != 0;
    }

    function isBotPly(Header self, uint256 number) internal pure returns (bool) {
        return number & 1 == Header.unwrap(self) >> 248;
    }

    function botToMove(Header self) internal pure returns (bool) {
        return !isBotPly(self, ply(self));
    }

    function botHasMoved(Header self) internal pure returns (bool) {
        return ply(self) > (botFirst(self) ? 0 : 1);
    }
}
