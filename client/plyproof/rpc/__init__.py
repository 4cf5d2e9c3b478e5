"""Speaking JSON-RPC to a node, be it over HTTP or the embedded chain."""

from plyproof.rpc.recursion import restore_recursion_limit

restore_recursion_limit()
