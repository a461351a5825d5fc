import polars as pl


def held_domains(members: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    """The rows of state.company_domains that count for whole companies, with `entity`.

    A company holds its own domains. With none, it holds the one that its people lend, if they agree.
    """
    usable = domains.filter(pl.col("standing") != "low_fidelity").join(members, on="record")
    own = usable.filter(standing="own")
    lent = usable.join(own, on="entity", how="anti").filter(pl.col("domain").n_unique().over("entity") == 1)
    return pl.concat([own, lent])
