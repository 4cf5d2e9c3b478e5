"""The JSON-RPC methods that plyproof uses, answered from the embedded chain.

Each request is one SQLite transaction on a chain object of its own. So threads and processes share the
chain safely, and a block is on the disk before its transaction's hash is returned.
"""

import sqlite3
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from eth.exceptions import PyEVMError
from rlp.exceptions import RLPException
from trie.exceptions import MissingTrieNode

from plyproof.rpc.embedded import store
from plyproof.rpc.embedded.evm import Evm, write_genesis
from plyproof.rpc.embedded.upgrade import upgrade_arena
from plyproof.rpc.transport import RpcError, Transport


class EmbeddedTransport(Transport):
    name = "the embedded chain"
    requests = 0

    def __init__(self, path: Path) -> None:
        self._store = store.open_store(path)
        with self._store.reading() as db:
            new = store.State(db).is_empty()
        if new:
            with self._store.writing() as db:
                state = store.State(db)
                if state.is_empty():
                    write_genesis(state)
                    state.save()

    def request(self, method: str, params: Sequence[Any]) -> Any:
        self.requests += 1
        try:
            return self._answer(method, params)
        except (PyEVMError, MissingTrieNode, RLPException, LookupError, ValueError, TypeError) as error:
            # Nothing but plyproof writes the file, and py-evm refuses a bad request with a ValidationError.
            raise self._store.damaged(f"its contents make no sense ({type(error).__name__})") from error

    def _answer(self, method: str, params: Sequence[Any]) -> Any:
        if method not in ("eth_sendRawTransaction", "evm_increaseTime", "plyproof_upgradeArena"):
            with self._store.reading() as db:
                return _read(db, method, params)
        with self._store.writing() as db:
            state, result = store.State(db), None
            if method == "evm_increaseTime":
                Evm(state).skip(params[0])
            elif method == "plyproof_upgradeArena":
                Evm(state).rewrite(partial(upgrade_arena, address=bytes.fromhex(params[0][2:])))
            else:
                body, receipt = Evm(state).mine(bytes.fromhex(params[0][2:]))
                store.add_transaction(db, body, receipt)
                result = body["hash"]
            state.save()
        return result


def _read(db: sqlite3.Connection, method: str, params: Sequence[Any]) -> Any:
    def evm() -> Evm:
        return Evm(store.State(db))

    match method, params:
        case "eth_chainId", _:
            return hex(evm().chain_id)
        case "eth_maxPriorityFeePerGas", _:
            return "0x0"
        case "eth_getBlockByNumber", [tag, _]:
            return _block(db, evm().header(tag))
        case "eth_getBalance", [address, tag]:
            return hex(evm().state_after(tag).get_balance(bytes.fromhex(address[2:])))
        case "eth_getTransactionCount", [address, tag]:
            return hex(evm().state_after(tag).get_nonce(bytes.fromhex(address[2:])))
        case "eth_getCode", [address, tag]:
            return "0x" + evm().state_after(tag).get_code(bytes.fromhex(address[2:])).hex()
        case "eth_call", [fields, tag]:
            return "0x" + evm().call(fields, tag)[0].hex()
        case "eth_estimateGas", [fields, *_]:
            # One run. A search for the least limit would cost ten.
            return hex(evm().call(fields, "latest")[1])
        case "eth_getTransactionByHash", [tx_hash]:
            return store.find_transaction(db, tx_hash)[0]
        case "eth_getTransactionReceipt", [tx_hash]:
            return store.find_transaction(db, tx_hash)[1]
        case "plyproof_contracts", _:
            return store.created_contracts(db)
        case "eth_getLogs", [query]:
            logs = store.logs_between(db, int(query["fromBlock"], 16), int(query["toBlock"], 16))
            return [log for log in logs if _selected(log, query)]
    raise RpcError(method, -32601, "the embedded chain has no such method")


def _block(db: sqlite3.Connection, header: Any) -> dict[str, Any] | None:
    if header is None:
        return None
    return {
        "number": hex(header.block_number),
        "hash": "0x" + header.hash.hex(),
        "timestamp": hex(header.timestamp),
        "gasLimit": hex(header.gas_limit),
        "baseFeePerGas": hex(header.base_fee_per_gas),
        "transactions": store.transactions_in(db, header.block_number),
    }


def _selected(log: dict[str, Any], query: dict[str, Any]) -> bool:
    wanted = [[choice] if isinstance(choice, str) else choice for choice in query.get("topics", [])]
    return (
        log["address"] == query["address"].lower()
        and len(log["topics"]) >= len(wanted)
        and all(
            not choices or topic in choices for topic, choices in zip(log["topics"], wanted, strict=False)
        )
    )
