"""Connected components. Clustering one never depends on another, which is what makes deltas exact."""

import numpy as np
import polars as pl

from ukg.model.frames import PAIR, records_in
from ukg.system.positions import Positions


def components(records: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """`record` and `component` (its smallest record), for the records and the ends of the edges."""
    nodes = records_in(records.select("record"), edges.select(PAIR))["record"].sort()
    positions = Positions(nodes)
    one, other = (positions.of(edges[side]).to_numpy().view(np.int32) for side in PAIR)
    roots = np.arange(len(nodes), dtype=np.int32)
    # Hook each root to its smallest neighbour, then jump to the roots: a few rounds of whole columns.
    while len(one):
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(jumped := roots[roots], roots):
            roots = jumped
        one, other = roots[one], roots[other]
        one, other = one[one != other], other[one != other]
    return pl.DataFrame({"record": nodes, "component": nodes.gather(roots)})
