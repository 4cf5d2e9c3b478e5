"""Whether a chain can check the signatures of a browser's key."""

from plyproof.rpc.node import Call, Node

NO_PRECOMPILE = (
    "This chain lacks the P-256 precompile (EIP-7951), so it could not check moves that a browser has signed."
)

_ADDRESS = "0x" + "100".zfill(40)
# A hash, r, s, x and y that verify. The answer to any others is as empty as that of an address with no code.
_VALID = bytes.fromhex(
    "42bc7b7f632231506da27caedd6821b94dcc000b6ef231c20efc994b9ab6e4d3"
    "359d95a65473d20324889278e939ff81ed7e6f38d63ccd346cd25b5469e91027"
    "b609e96ffa81d86e3228e5ef7d04fe94bebf1646d74745d9fed077bc100564bb"
    "6a0a1e70089b99bfcbed9ef2ce0c248aa0622f583f6f252458fad6efc8bf42a4"
    "b1a56013d9ba2127fd79c95caee6da63a0489fb35b4451f5caed79b0dc18a032"
)


def checks_p256(node: Node) -> bool:
    return node.call(Call(_ADDRESS, _VALID, "checking a P-256 signature")) == (1).to_bytes(32)
