// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Opening} from "./Types.sol";

/// @title What the sides of a signed match sign (EIP-712), and the two kinds of key that they sign with
/// @dev A signature's malleable twin is as good as the signature. Nothing is keyed by a signature's bytes,
/// and to refuse a twin could only void a claim that its holder means to refute.
library Signatures {
    // solhint-disable gas-small-strings
    bytes32 private constant DOMAIN =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant OPENING = keccak256(
        "Opening(uint32 botId,bytes32 termsHash,bool botFirst,address player,bytes32 salt,uint32 expires)"
    );
    // Each message names the history hash after some ply, and so vouches for every ply up to that one.
    bytes32 internal constant PLY = keccak256("Ply(bytes32 opening,uint16 ply,bytes24 history)");
    bytes32 internal constant RESIGNATION =
        keccak256("Resignation(bytes32 opening,uint16 ply,bytes24 history)");
    bytes32 internal constant REPETITION =
        keccak256("Repetition(bytes32 opening,uint16 ply,bytes24 history)");
    bytes32 private constant CONTINUATION =
        keccak256("Continuation(bytes32 opening,uint16 ply,bytes24 history,address account)");
    // solhint-enable gas-small-strings

    // An Ethereum key's signature is r, s and v. A P-256 key's is r, s and the key itself, x and y.
    uint256 private constant ETHEREUM_SIZE = 65;
    uint256 private constant P256_SIZE = 128;
    // EIP-7951.
    uint256 private constant P256_VERIFY = 0x100;

    /// @dev The domain separator, which binds a signature to this chain and this arena.
    function domain() internal view returns (bytes32) {
        return
            keccak256(abi.encode(DOMAIN, keccak256("plyproof"), keccak256("2"), block.chainid, address(this)));
    }

    function hash(bytes32 separator, Opening calldata opening) internal pure returns (bytes32) {
        return _digest(separator, keccak256(abi.encode(OPENING, opening)));
    }

    /// @dev `kind` is PLY, RESIGNATION or REPETITION.
    function message(bytes32 separator, bytes32 kind, bytes32 opening, uint16 ply, bytes24 history)
        internal
        pure
        returns (bytes32)
    {
        return _digest(separator, keccak256(abi.encode(kind, opening, ply, history)));
    }

    function continuation(bytes32 separator, bytes32 opening, uint16 ply, bytes24 history, address account)
        internal
        pure
        returns (bytes32)
    {
        return _digest(separator, keccak256(abi.encode(CONTINUATION, opening, ply, history, account)));
    }

    function isP256(bytes calldata signature) internal pure returns (bool) {
        return signature.length == P256_SIZE;
    }

    /// @dev The address of the key that signed `digest`, or zero.
    function signer(bytes calldata signature, bytes32 digest) internal view returns (address) {
        if (isP256(signature)) {
            // WebCrypto hashes whatever it signs.
            if (!_verifyP256(bytes.concat(sha256(bytes.concat(digest)), signature))) return address(0);
            return address(uint160(uint256(keccak256(signature[64:]))));
        }
        if (signature.length != ETHEREUM_SIZE) return address(0);
        (bytes32 r, bytes32 s) = abi.decode(signature, (bytes32, bytes32));
        return ecrecover(digest, uint8(signature[64]), r, s);
    }

    /// @dev The answer to a bad signature is empty, as is any answer on a chain without the precompile.
    /// The call fails only for want of gas, which says nothing about the signature.
    function _verifyP256(bytes memory input) private view returns (bool valid) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0, 0)
            if iszero(staticcall(gas(), P256_VERIFY, add(input, 32), mload(input), 0, 32)) {
                revert(0, 0)
            }
            valid := eq(mload(0), 1)
        }
    }

    function _digest(bytes32 separator, bytes32 structHash) private pure returns (bytes32) {
        return keccak256(abi.encodePacked(hex"1901", separator, structHash));
    }
}
