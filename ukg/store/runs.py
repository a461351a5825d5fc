"""What the graph says of its runs."""

from datetime import timedelta

from ukg.store import Draft, Graph
from ukg.system.clock import now

BATCH_DAYS = 7  # so long does every streamed batch have a row


def stored_versions(graph: Graph) -> dict[str, str]:
    return dict(graph.rows("sources", columns=["source", "version"]).iter_rows())


def last_run(graph: Graph) -> int:
    return graph.rows("runs", columns=["run"]).max().item() or 0


def is_folded(graph: Graph, run: int) -> bool:
    """Whether a run's row has given way to a later batch's."""
    return bool(graph.fetch("select 1 from runs having max(run) > $run and not bool_or(run = $run)", run=run))


def fold_batches(graph: Draft) -> None:
    """Of old streamed batches that follow each other within an hour, keep the last one's row, which stands for all."""
    runs = graph.rows("runs", columns=["run", "kind", "is_full", "finished_at"]).sort("run")
    is_batch, hour = (runs["kind"] == "stream") & ~runs["is_full"], runs["finished_at"].dt.truncate("1h")
    is_old = runs["finished_at"] < now() - timedelta(days=BATCH_DAYS)
    graph.delete("runs", runs.filter(is_old & is_batch & is_batch.shift(-1) & (hour == hour.shift(-1)))[["run"]])
