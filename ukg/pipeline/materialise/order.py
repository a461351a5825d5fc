import polars as pl


def in_trust_order(rows: pl.DataFrame) -> pl.DataFrame:
    """By entity, then `rank`, the newest record and the smallest ID.

    Few entities have two rows from one source, so only those pay for sorting on several columns.
    """
    key = (rows["entity"] * 2**16 + rows["rank"]).alias("key")
    order = key.arg_sort()
    key = key.gather(order)
    tied = ((key == key.shift(1)) | (key == key.shift(-1))).arg_true()
    if len(tied):
        columns = ["entity", "rank", "updated_at", "source_id"]
        ties = rows.select(columns).with_row_index()[order.gather(tied)]
        ties = ties.sort(columns, descending=[name == "updated_at" for name in columns], nulls_last=True)
        order.scatter(tied, ties["index"])
    return rows[order]
