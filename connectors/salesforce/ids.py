"""Salesforce IDs come in a case-sensitive 15-character form and a case-safe 18-character one."""

import polars as pl

SUFFIX_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"
# Each suffix character says which of five characters are capitals, the first being the lowest bit.
SUFFIX_BY_CAPITALS = {
    "".join("U" if index >> bit & 1 else "l" for bit in range(5)): character
    for index, character in enumerate(SUFFIX_CHARACTERS)
}


def long_ids(ids: pl.Expr) -> pl.Expr:
    """15-character IDs extended to 18. Anything else is left as it is."""

    def extend(column: pl.Series) -> pl.Series:
        short = column.filter(column.str.contains("^[0-9A-Za-z]{15}$")).unique()
        capitals = short.str.replace_all("[^A-Z]", "l").str.replace_all("[A-Z]", "U")
        extended = short
        for start in (0, 5, 10):
            extended = extended + capitals.str.slice(start, 5).replace(SUFFIX_BY_CAPITALS)
        return column.replace(short, extended) if len(short) else column

    return ids.map_batches(extend, return_dtype=pl.String)
