// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Ending} from "./arena/Header.sol";
import {
    Attack,
    Bot,
    Dispute,
    MatchView,
    Mode,
    Opening,
    Proof,
    Status,
    Terms,
    Transcript,
    Verdict
} from "./arena/Types.sol";

/// @title The ledger of bots, matches and disputes, for any game
/// @notice Every call, event and error of the arena. It has no owner and cannot be upgraded.
/// @dev What an integrator must not assume:
/// - That a bot's game is honest. Anyone may register any rules, which bind only those who chose them.
/// - That an ending is final. A dispute can replace it until the match's window and disputes have closed.
/// - That a recorded match is its opening's result. Whoever records a line chooses where it stops.
/// - That each match is a different playing. One opening may be recorded many times, so count it once.
/// - That an id survives a reorg. History hashes and openings' hashes do.
interface IArena {
    event Credited(address indexed account, uint256 amount);
    event Withdrawn(address indexed account, address to, uint256 amount);
    event BotRegistered(uint32 indexed botId, address indexed operator, Terms terms);
    event BotStatusChanged(uint32 indexed botId, Status status);
    event MatchOpened(uint32 indexed matchId, uint32 indexed botId, address indexed player, bool botFirst);
    event Moved(uint32 indexed matchId, uint16 ply, uint32 move, int16 score, uint32 previousBlock);
    event MatchEnded(uint32 indexed matchId, Ending ending);
    /// @notice A recorded or continued match has this in place of MatchOpened, and of the Moved and
    /// MatchEnded that its transcript would have caused.
    /// @param plies The transcript's, as far as an enforced bot's first false claim.
    /// @param ending As it was recorded, which is None for a match that goes on.
    event MatchRecorded(
        uint32 indexed matchId,
        bytes32 indexed openingHash,
        uint32 indexed botId,
        Opening opening,
        bytes plies,
        Ending ending
    );
    /// @param reason The selector of the error, or zero if there was none.
    event RecordRefused(uint256 index, bytes4 reason);
    event DisputeOpened(
        uint32 indexed disputeId,
        uint32 indexed matchId,
        address indexed challenger,
        uint16 ply,
        Attack attack
    );
    event DisputeMoved(uint32 indexed disputeId, uint16 step, uint32 move, uint32 previousBlock);
    event DisputeEnded(uint32 indexed disputeId, Verdict verdict);
    event BondSlashed(uint32 indexed botId, uint32 indexed disputeId, uint256 burnt);

    error WrongPayment(uint256 expected, uint256 paid);
    error NothingToWithdraw();
    error TransferFailed(address to);

    error UnknownBot(uint32 botId);
    error NotOperator(address operator);
    error WrongStatus(Status status);
    error SearchNotAllowed(uint8 maxDepth, uint8 maxExtension);
    error TimeOutOfRange(uint32 given, uint32 least, uint32 most);
    error BondTermsMismatch(Mode mode);
    error BondLocked(uint256 until, uint32 openDisputes);

    error UnknownMatch(uint32 matchId);
    error WrongTerms(bytes32 termsHash);
    error StaleHistory(bytes24 history);
    error MatchOver(Ending ending);
    error WrongTurn();
    error NotAParty();
    error FalseClaim(uint32 move, int16 score);
    error ClockRunning(uint256 deadline);
    error NoRepetition();

    error MalformedPlies(uint256 length);
    error PlyAfterEnd(uint256 ply);
    error ScoredPlayerPly(uint256 ply);
    error CannotDeclare(Ending ending);
    error BadSignature(address signer);
    error AlreadyContinued(uint32 matchId);
    error BatchOutOfGas(uint256 index);

    error UnknownDispute(uint32 disputeId);
    error NotABondedClaim(uint16 ply);
    error WindowClosed(uint256 closedAt);
    error DisputeOver(Verdict verdict);
    error TooLate(uint256 deadline);
    error NotNoisy(uint32 move);
    error CannotStop(int256 depth);

    // Bots and money.

    /// @notice Register a bot that the caller operates. A bonded bot sends its bond with the call,
    /// which must be at least 8 stakes.
    function register(Terms calldata terms) external payable returns (uint32 botId);

    /// @notice Stop or restart taking new matches. Those under way go on.
    function setPaused(uint32 botId, bool paused) external;

    /// @notice Stop for good. Open matches go to their players, and claims stay open to challenge.
    function retire(uint32 botId) external;

    /// @notice Credit a retired bot's bond to its operator, once none of its claims can be refuted.
    function releaseBond(uint32 botId) external;

    /// @notice Send all of the caller's credit to `to`.
    function withdraw(address to) external;

    // Matches. Each call names the history hash that it answers.

    /// @notice Open a match against a bot, sending its entry fee.
    /// @param termsHash keccak256(abi.encode(operator, terms)) of the bot that the caller means.
    function open(uint32 botId, bytes32 termsHash, bool botFirst) external payable returns (uint32 matchId);

    /// @notice Open a match and make its first move, in one transaction.
    function openAndPlay(uint32 botId, bytes32 termsHash, uint32 move)
        external
        payable
        returns (uint32 matchId);

    /// @notice Make the player's move. A late move stands, unless the other side has claimed the time.
    function play(uint32 matchId, bytes24 history, uint32 move) external;

    /// @notice Make the bot's move, claiming that it is optimal and scores `score`.
    /// @param hints Passed to the verifier, for an enforced bot.
    function claim(uint32 matchId, bytes24 history, uint32 move, int16 score, uint256 hints) external;

    /// @notice Give up. An account that is both parties resigns as the player. A player who resigns on
    /// the bot's turn does not get the fee back.
    function resign(uint32 matchId, bytes24 history) external;

    /// @notice Win because the other side has missed the move clock.
    function claimTime(uint32 matchId, bytes24 history) external;

    /// @notice Draw because the current position stood twice before, at the plies of the two proofs.
    function claimRepetition(uint32 matchId, bytes24 history, Proof calldata first, Proof calldata second)
        external;

    /// @notice Record that an open match of a retired or slashed bot goes to the player. Anyone may call.
    function award(uint32 matchId, bytes24 history) external;

    // Signed matches.

    /// @notice Put a signed match on the ledger, as a new match. Anyone may, at any time, and no fee moves.
    /// To learn whether a transcript is good, or why not, call this without sending it.
    /// @return matchId The new match.
    /// @return ending Adjourned if the line has none, and Refuted if an enforced bot made a false claim.
    function record(Transcript calldata transcript) external returns (uint32 matchId, Ending ending);

    /// @notice Record many. One that is refused emits RecordRefused, and the others stand. Unlike
    /// `record`, this remembers an enforced bot's dear first claims, as `claim` does.
    /// @param transcripts Each is abi.encode(transcript), so that even a malformed one fails alone.
    /// @param gasEach The most that one may use. If one runs out with less, the whole batch reverts.
    /// @return matchIds The id of each, or zero where it was refused.
    function recordBatch(bytes[] calldata transcripts, uint32 gasEach)
        external
        returns (uint32[] memory matchIds);

    /// @notice Record an unfinished line and play on from it, with clocks, sending the bot's entry fee. The
    /// player's signature is a Continuation that names the caller, who becomes the match's player.
    /// @return matchId The new match.
    /// @return ending None, unless the match ends at once as Refuted or BotRetired. Then no fee is due, and
    /// whatever was sent is credited back.
    function continueMatch(Transcript calldata transcript)
        external
        payable
        returns (uint32 matchId, Ending ending);

    // Disputes.

    /// @notice Dispute a claim, sending the bot's stake. The proof's links name the history that it answers.
    /// The winner gets what the operator's instalments leave of the stake, which is over half.
    /// @param better The line's first move for Attack.Better. Attack.Worse starts with the claim's own move.
    function challenge(uint32 matchId, Proof calldata proof, Attack attack, uint32 better)
        external
        payable
        returns (uint32 disputeId);

    /// @notice Add a move to the line. Once the depth is used up, only noisy moves are legal. A move of
    /// the operator's that leaves the dispute open credits it stake / (depth + extension), whoever wins.
    function argue(uint32 disputeId, bytes24 history, uint32 move) external;

    /// @notice End the line at its evaluation. Allowed once the depth is used up.
    function stop(uint32 disputeId, bytes24 history) external;

    /// @notice End a dispute against the side that missed its deadline. Anyone may call.
    function expire(uint32 disputeId, bytes24 history) external;

    // Views.

    /// @notice Where the arena's logs begin, and the highest id of each kind. Ids start at 1.
    function counts()
        external
        view
        returns (uint64 deploymentBlock, uint32 botCount, uint32 matchCount, uint32 disputeCount);

    /// @notice Up to `count` bots, from id `first`. An id that was never used has depth zero.
    function bots(uint32 first, uint32 count) external view returns (Bot[] memory page);

    /// @notice Up to `count` disputes, from id `first`. An id that was never used has match zero.
    function disputes(uint32 first, uint32 count) external view returns (Dispute[] memory page);

    /// @notice Of the `count` matches from id `first`, those of this bot and this player. Zero means any.
    function matches(uint32 first, uint32 count, uint32 botId, address player)
        external
        view
        returns (MatchView[] memory);

    /// @notice The matches with these ids. Reverts if one does not exist.
    function matchesById(uint32[] memory ids) external view returns (MatchView[] memory);

    /// @notice For each of these matches, the sum of its flags in Header.sol. Reverts if one does not exist.
    function matchFlags(uint32[] memory ids) external view returns (uint32[] memory flags);

    /// @notice The EIP-712 digest of an opening on this chain and arena. Its first 24 bytes seed the history.
    function hashOpening(Opening calldata opening) external view returns (bytes32);

    /// @notice The match that continues an opening on chain, or zero.
    function continuedAs(bytes32 openingHash) external view returns (uint32 matchId);

    /// @notice What an account can withdraw.
    function credit(address account) external view returns (uint256);
}
