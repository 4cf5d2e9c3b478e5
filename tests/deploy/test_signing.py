"""The client signs and derives addresses as eth-account and web3 do."""

import eth_account
from hypothesis import given
from hypothesis import strategies as st
from web3.utils.address import get_create2_address

from plyproof._util.units import checksummed
from plyproof.chain.contracts.artifacts import FACTORY, arena_artifact, shared_address
from plyproof.chain.tx.account import Account, sign_transaction
from plyproof.chain.tx.fees import Fees
from plyproof.chain.tx.keys import development_account, new_account, sign
from tests.support.nodes import rpc

keys = st.integers(1, 2**255).map(lambda number: number.to_bytes(32))
amounts = st.integers(0, 2**128)
transactions = st.fixed_dictionaries(
    {
        "chainId": st.integers(1, 2**63),
        "nonce": st.integers(0, 2**63),
        "gas": st.integers(0, 2**63),
        "to": st.just(b"") | st.binary(min_size=20, max_size=20).map(lambda to: checksummed("0x" + to.hex())),
        "value": amounts,
        "data": st.binary(),
    }
)


@given(keys, transactions, st.builds(Fees, amounts, st.none() | amounts))
def test_a_transaction_is_signed_to_the_same_bytes(key, transaction, fees):
    fields = transaction | fees.fields()
    expected = eth_account.Account.sign_transaction(fields, key).raw_transaction
    assert sign_transaction(Account(key), fields) == expected


@given(keys, st.binary(min_size=32, max_size=32))
def test_a_key_has_the_same_address_and_signs_a_digest_alike(key, digest):
    ours, theirs = Account(key), eth_account.Account.from_key(key)
    assert ours.address == theirs.address
    assert sign(ours, digest) == sign(theirs, digest) == theirs.unsafe_sign_hash(digest).signature


def test_new_keys_differ_and_do_not_show_when_printed():
    first, second = new_account(), new_account()
    assert first.key != second.key
    assert first.key.hex() not in repr(first)
    assert repr(first.key) not in repr(first)


def test_the_development_accounts_are_the_nodes_own(shared_anvil):
    funded = rpc(shared_anvil, "eth_accounts")[:4]
    assert [development_account(index).address.lower() for index in range(4)] == funded


def test_the_shared_address_is_that_of_create2():
    artifact = arena_artifact()
    assert shared_address(artifact) == get_create2_address(FACTORY, "0x" + "00" * 32, artifact.bytecode.hex())
