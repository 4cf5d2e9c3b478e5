// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Ending, Header} from "./Header.sol";

enum Mode {
    // The transaction that makes a claim runs the verifier.
    Enforced,
    // Claims are recorded unchecked, and anyone may dispute them.
    Bonded
}

/// @dev From Retired on, a bot makes no more claims.
enum Status {
    Active,
    Paused,
    Retired,
    // Retired, and the bond has gone back to the operator.
    Released,
    Slashed
}

/// @notice What a bot promises, for good. Times are in seconds. The last four are zero for an enforced bot.
struct Terms {
    address game;
    uint8 depth;
    uint8 extension;
    Mode mode;
    uint32 moveClock;
    uint96 fee;
    uint80 bond;
    uint80 stake;
    uint32 window;
    uint32 disputeClock;
}

/// @dev Two slots, and a third for a bonded bot. A player's move reads only the first.
struct Bot {
    address game;
    uint8 depth;
    uint8 extension;
    Mode mode;
    Status status;
    uint32 moveClock;
    uint32 retiredAt;

    address operator;
    uint96 fee;

    uint80 bond;
    uint80 stake;
    uint32 window;
    uint32 disputeClock;
    uint32 openDisputes;
}

/// @dev Two slots. A position that does not fit in `narrow` takes a third.
struct Match {
    Header header;

    bytes24 history;
    uint32 movedAt;
    uint32 narrow;

    uint256 wide;
}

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

/// @notice What the two sides of a signed match agree on before its first ply.
struct Opening {
    uint32 botId;
    bytes32 termsHash;
    bool botFirst;
    // The address of an Ethereum key, or the same hash of a P-256 key.
    address player;
    bytes32 salt;
    // The last second in which the match can be continued on chain.
    uint32 expires;
}

/// @notice A line of play that both sides have signed. Signatures.sol says what they sign.
struct Transcript {
    Opening opening;
    // Six bytes each: see Plies.sol.
    bytes plies;
    // The ending that one side signed: PlayerResigned, BotResigned or Repetition. Otherwise None.
    Ending declared;
    bytes playerSignature;
    bytes botSignature;
    // For the verifier, with an enforced bot's first claim, its second, and so on. Nobody signs these.
    uint256[] hints;
}

enum Attack {
    // The challenger takes the bot's side, and wins if the line ends above the claimed score.
    Better,
    // The challenger takes the player's side after the bot's move, and wins if the line ends below it.
    Worse
}

enum Verdict {
    Open,
    // The operator won, at a leaf or on time.
    Defended,
    Abandoned,
    // The challenger won, at a leaf or on time.
    Refuted,
    Forfeited
}

/// @dev Three slots.
struct Dispute {
    address challenger;
    uint32 matchId;
    uint32 lastBlock;
    // The ply of the disputed claim.
    uint16 ply;
    // How many moves the line has. The bot's side is to move when this is even.
    uint16 step;

    bytes24 history;
    uint32 deadline;
    // The claimed score.
    int16 score;
    Attack attack;
    Verdict verdict;

    uint256 position;
}

/// @notice One past ply of a match, with the links that lead from it to the match's history hash.
struct Proof {
    // The history hash and the position before the ply.
    bytes24 previous;
    uint256 position;
    uint32 move;
    int16 score;
    // The link of each later ply, in order.
    bytes32[] links;
}
