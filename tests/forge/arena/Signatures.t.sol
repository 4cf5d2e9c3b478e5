// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {LOST} from "../support/Puppet.sol";
import "../support/Signing.sol";

/// @dev G1: nothing reaches the ledger that its mover did not sign.
/// forge-config: default.evm_version = "osaka"
/// forge-config: default.fuzz.runs = 16
contract SignaturesTest is Signing {
    uint256 private constant SECP256K1_ORDER =
        0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141;
    uint256 private constant P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551;

    /// @dev Bots 1 and 2 have the same operator and terms.
    function setUp() public override {
        super.setUp();
        _register(_bonded(address(puppet), 2, 1));
        _register(_bonded(address(puppet), 2, 1));
    }

    function test_anOpeningsHashIsWhatAWalletMakesOfIt() public view {
        Opening memory o = Opening(7, bytes32(uint256(8)), true, PLAYER, bytes32(uint256(9)), 10);
        string memory types = '"Opening":[{"name":"botId","type":"uint32"},{"name":"termsHash","type":"bytes32"},'
            '{"name":"botFirst","type":"bool"},{"name":"player","type":"address"},'
            '{"name":"salt","type":"bytes32"},{"name":"expires","type":"uint32"}]';
        string memory json = string.concat(
            '{"primaryType":"Opening","types":{',
            types,
            '},"domain":{"name":"plyproof","version":"2","chainId":31337,"verifyingContract":"',
            vm.toString(address(arena))
        );
        json = string.concat(
            json, '"},"message":{"botId":7,"botFirst":true,"expires":10,"player":"', vm.toString(PLAYER)
        );
        json = string.concat(
            json,
            '","termsHash":"',
            vm.toString(abi.encode(8)),
            '","salt":"',
            vm.toString(abi.encode(9)),
            '"}}'
        );
        vm.assertEq(arena.hashOpening(o), vm.eip712HashTypedData(json));
    }

    function test_aSignatureHoldsOnOneChainAndArena() public {
        Transcript memory t = _signed(_opening(1, true), _ply(5, 0));
        vm.chainId(1);
        _notRecorded(t, _badSignature(OPERATOR));
        vm.chainId(31337);
        _enter(t);

        arena = Arena(deployShipped("Arena"));
        _register(_bonded(address(puppet), 2, 1));
        _notRecorded(t, _badSignature(OPERATOR));
    }

    function test_aSignatureHoldsForOneOpening(bool p256) public {
        Opening memory o = _openingFor(p256, true);
        Transcript memory t = _signed(o, _line(hex"0506"));
        for (uint256 field; field < 5; ++field) {
            Opening memory other = abi.decode(abi.encode(o), (Opening));
            if (field == 0) other.botId = 2;
            if (field == 1) other.botFirst = false;
            if (field == 2) other.player = CHALLENGER;
            if (field == 3) other.salt = 0;
            if (field == 4) ++other.expires;
            _neitherSignatureFits(t, _signed(other, t.plies));
        }
    }

    function test_aSignatureHoldsForOnePlyOfOneLine(bool p256, bool botFirst) public {
        Opening memory o = _openingFor(p256, botFirst);
        Transcript memory t = _signed(o, _line(hex"050607"));
        _neitherSignatureFits(t, _signed(o, _line(hex"05")));
        _neitherSignatureFits(t, _signed(o, _line(hex"0506070809")));
        _neitherSignatureFits(t, _signed(o, _line(hex"040607")));
    }

    function test_anEarlierClaimCannotBeRewrittenUnderTheBotsSignature() public {
        Opening memory o = _opening(1, true);
        Transcript memory honest = _signed(o, bytes.concat(_ply(5, 1), _line(hex"0607")));
        Transcript memory forged = _signed(o, bytes.concat(_ply(5, 2), _line(hex"0607")));
        forged.botSignature = honest.botSignature;
        _notRecorded(forged, _badSignature(OPERATOR));
    }

    /// @dev After this line the player has just moved, or is to move, and either side could end the match.
    function test_aSignatureHoldsForOneKindOfMessage(bool botFirst) public {
        Opening memory o = _opening(1, botFirst);
        bytes memory plies = _line(hex"0708070907");
        Transcript[5] memory all = [
            _signed(o, plies),
            _signed(o, plies, Ending.PlayerResigned),
            _signed(o, plies, Ending.BotResigned),
            _signed(o, plies, Ending.Repetition),
            _continuation(o, plies, STRANGER)
        ];
        for (uint256 i; i < 5; ++i) {
            for (uint256 j; j < 4; ++j) {
                Transcript memory t = abi.decode(abi.encode(all[i]), (Transcript));
                t.declared = all[j].declared;
                (bool done,) = _send(STRANGER, 0, abi.encodeCall(arena.record, t));
                vm.assertEq(done, i == j);
            }
        }
    }

    function test_theSideThatHasNotMovedSignsPlyZero(bool botFirst) public {
        Opening memory o = _opening(1, botFirst);
        Transcript memory t = _signed(o, _ply(5, 0));
        address waiting = botFirst ? PLAYER : OPERATOR;
        vm.assertEq(
            botFirst ? t.playerSignature : t.botSignature,
            _sign(waiting, _message("Ply", o, 0, bytes24(_hash(o))))
        );
        _enter(t);
        if (botFirst) t.playerSignature = "";
        else t.botSignature = "";
        _notRecorded(t, _badSignature(waiting));
    }

    function test_aFailedRecoveryIsNotTheZeroAddress() public {
        Opening memory o = _opening(1, true);
        o.player = address(0);
        Transcript memory t = _signed(o, _ply(5, 0));
        uint256[3] memory lengths = [uint256(0), 65, 128];
        for (uint256 i; i < 3; ++i) {
            t.playerSignature = new bytes(lengths[i]);
            _notRecorded(t, _badSignature(address(0)));
        }
    }

    function test_aSignatureHasNoSpareBytes(bool p256) public {
        Transcript memory t = _signed(_openingFor(p256, true), _ply(5, 0));
        t.playerSignature = bytes.concat(t.playerSignature, hex"00");
        _notRecorded(t, _badSignature(t.opening.player));
    }

    function test_anyChangedByteSpoilsASignature(bool p256, uint8 index) public {
        Transcript memory t = _signed(_openingFor(p256, true), _ply(5, 0));
        t.playerSignature[index % t.playerSignature.length] ^= 0x01;
        _notRecorded(t, _badSignature(t.opening.player));
    }

    function test_aMalleableTwinIsTheSameSignature(bool p256) public {
        Opening memory o = _openingFor(p256, true);
        Transcript memory t = _signed(o, _ply(5, 0));
        _enter(t);
        _twin(t.playerSignature);
        _twin(t.botSignature);
        vm.assertEq(_history(_enter(t)), _history(1));

        t = _continuation(o, _ply(5, 0), PLAYER);
        _continue(t, FEE);
        _twin(t.playerSignature);
        _notContinued(t, _error(IArena.AlreadyContinued.selector, 3));
    }

    function test_p256_signsOnlyForItsOwnAddress() public {
        Opening memory o = _opening(1, true);
        Transcript memory t = _signed(o, _ply(5, 0));
        t.playerSignature = _sign(visitor, _message("Ply", o, 0, bytes24(_hash(o))));
        _notRecorded(t, _badSignature(PLAYER));
    }

    function test_p256_shortGasIsNeverABadSignature() public {
        bytes memory call = abi.encodeCall(arena.record, _signed(_openingFor(true, true), _ply(5, 0)));
        (bool done, bytes memory reason) = (false, "");
        for (uint256 gas = 1000; !done && gas < 300_000; gas += 499) {
            vm.assertEq(reason, "");
            (done, reason) = address(arena).call{gas: gas}(call);
        }
        _expect(1, Ending.Adjourned);
    }

    function test_p256_aPrecompileThatFailsSaysNothingOfTheSignature() public {
        Transcript memory t = _signed(_openingFor(true, true), _ply(5, 0));
        vm.mockCallRevert(address(0x100), "", "");
        _notRecorded(t, "");
    }

    function test_p256_aPlayersShareOfABondGoesToTheChallenger() public {
        _enter(_signed(_openingFor(true, true), _ply(5, 10)));
        vm.assertEq(abi.encode(_match(1).player, _flags(1)), abi.encode(visitor, 2 + 8));
        vm.expectEmit();
        emit IArena.BondSlashed(1, 1, BOND - 2 ether);
        _challenge(1, 1, Attack.Better, LOST);
        _expectCredits(0, 0, STAKE + 2 ether);
        vm.assertEq(arena.credit(visitor), 0);
    }

    function test_p256_continuesThroughAnAccountThatGetsTheShare() public {
        _continue(_continuation(_openingFor(true, true), _ply(5, 10), PLAYER), FEE);
        vm.assertEq(abi.encode(_match(1).player, _flags(1)), abi.encode(PLAYER, 1 + 2 + 4));
        _challenge(1, 1, Attack.Better, LOST);
        _expectCredits(0, FEE + 1 ether, STAKE + 1 ether);
    }

    function _openingFor(bool p256, bool botFirst) private returns (Opening memory o) {
        o = _opening(1, botFirst);
        if (p256) o.player = visitor;
    }

    /// @dev `other` is good as it stands, and refused with either of `t`'s signatures in place of its own.
    function _neitherSignatureFits(Transcript memory t, Transcript memory other) private {
        _enter(other);
        other.playerSignature = t.playerSignature;
        _notRecorded(other, _badSignature(other.opening.player));
        other.botSignature = t.botSignature;
        _notRecorded(other, _badSignature(OPERATOR));
    }

    function _twin(bytes memory signature) private pure {
        (, uint256 s) = abi.decode(signature, (uint256, uint256));
        bytes32 negated = bytes32((signature.length == 65 ? SECP256K1_ORDER : P256_ORDER) - s);
        for (uint256 i; i < 32; ++i) {
            signature[32 + i] = negated[i];
        }
        if (signature.length == 65) signature[64] = bytes1(27 + 28 - uint8(signature[64]));
    }
}

/// @dev Under Prague, address 0x100 is an empty account: a call to it succeeds and answers nothing.
contract NoPrecompileTest is Signing {
    function test_anEmptyAnswerIsNoValidSignature() public {
        Opening memory o = _opening(_register(_bonded(address(puppet), 2, 1)), true);
        o.player = visitor;
        _notRecorded(_signed(o, _ply(5, 0)), _badSignature(visitor));
    }
}
