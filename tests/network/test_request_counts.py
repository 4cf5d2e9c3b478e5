"""What an audit costs on a long chain, through a free tier that allows logs of 10 blocks."""

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.deploy import deploy
from tests.network.world import DRAW, play_slowly
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc, run_anvil
from tests.support.proxy import log_range_cap, run_proxy


def test_a_chain_of_100_000_blocks_is_not_scanned(monkeypatch, tmp_path):
    # Prague stores each block's hash in the state, which makes anvil mine a hundred times slower.
    with run_anvil("--prune-history", hardfork="cancun") as url, run_proxy(url, log_range_cap(10)) as proxy:
        chain = connect(rpc=url)
        deploy(chain, ["tictactoe"])
        bot, other = new_bot(chain), new_bot(chain, mode="bonded")
        staged(chain, other, "5", "1", "9")
        rpc(url, "anvil_mine", hex(10_000), "0x0")
        wanted = play_slowly(chain, bot, url, gap=10_000).match
        staged(chain, other, "1", "5")
        assert chain.node.head().number > 100_000

        for name, choice, plies, most in [
            ("match", {"matches": [wanted.id]}, [9], 35),
            ("bot", {"bot": bot.id}, [9], 37),
            ("player", {"player": wanted.player}, [3, 9, 2], 45),
        ]:
            monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / name))
            proxy.reset()
            result = audit(connect(rpc=proxy.url, arena=chain.arena.address), **choice)
            print(
                name,
                proxy.requests,
                "requests,",
                len(proxy.calls),
                "calls,",
                proxy.count("eth_getLogs"),
                "for logs",
            )
            assert result.exit_status == 0
            assert [len(match.moves) for match in result.matches] == plies
            assert tuple(move.move for m in result.matches if m.id == wanted.id for move in m.moves) == DRAW
            assert proxy.requests <= len(proxy.calls) <= most
