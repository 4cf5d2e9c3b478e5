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
    // By a dispute that the bot lost, or an enforced bot's false claim in a record. These replace any other.
    Refuted,
    Forfeited,
    // A recorded line that has no ending. This is no result.
    Adjourned
}

// A header's flags.

// The arena holds the entry fee, until the bot's next claim or the match's first ending.
uint256 constant FEE_HELD = 1;
// The first plies came from a transcript.
uint256 constant RECORDED = 2;
// The transcript was recorded in order to play on from it.
uint256 constant CONTINUED = 4;
// The player's address is that of a P-256 key, so its share of a bond goes to the challenger.
uint256 constant KEYLESS = 8;

/// @dev Who plays a match and how far it has come. Every move reads most of this, and the compiler would
/// fetch a struct's slot again for each field.
///
///     bits 0-159 player | 160-191 botId | 192-223 lastBlock | 224-239 ply | 240-247 ending | 248 botFirst
///     | 249-252 flags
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

    /// @dev The caller keeps `number` within the limit on plies.
    function withPly(Header self, uint256 number) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) & ~(uint256(type(uint16).max) << 224) | number << 224);
    }

    function playedBy(Header self, address account) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) & ~uint256(type(uint160).max) | uint160(account));
    }

    function ended(Header self, Ending how) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) & ~(uint256(type(uint8).max) << 240) | uint256(how) << 240);
    }

    function with(Header self, uint256 flag) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) | flag << 249);
    }

    function without(Header self, uint256 flag) internal pure returns (Header) {
        return Header.wrap(Header.unwrap(self) & ~(flag << 249));
    }

    function has(Header self, uint256 flag) internal pure returns (bool) {
        return Header.unwrap(self) & flag << 249 != 0;
    }

    function flags(Header self) internal pure returns (uint32) {
        return uint32(Header.unwrap(self) >> 249);
    }

    function player(Header self) internal pure returns (address) {
        return address(uint160(Header.unwrap(self)));
    }

    function botId(Header self) internal pure returns (uint32) {
        return uint32(Header.unwrap(self) >> 160);
    }

    /// @dev The block of the last move, or of the record. Each move's event names the one before.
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
        return Header.unwrap(self) >> 248 & 1 != 0;
    }

    function isBotPly(Header self, uint256 number) internal pure returns (bool) {
        return number & 1 == Header.unwrap(self) >> 248 & 1;
    }

    function botToMove(Header self) internal pure returns (bool) {
        return !isBotPly(self, ply(self));
    }
}
