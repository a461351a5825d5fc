"""The rules for who gets an existing ID. docs/identity.md has them in words.

Each ID first goes to one of the groups that claim it. Each group then keeps one of the IDs that went
to it, and the others redirect there.
"""

import polars as pl

from .history import IMPORTED, History

NOW = 2**31 - 1  # the `to_run` of a period that has not ended
PERIOD = ["record", "entity", "source", "source_id", "from_run", "to_run"]


def award_ids(groups: pl.DataFrame, history: History, trust: pl.Expr, detached: pl.DataFrame) -> pl.DataFrame:
    """One row per claimed ID: entity, the group that it goes to, and whether that group `keeps` it.

    `detached` has each `record` that a person detached, with each `other` that it was detached from.
    """
    claims = _claims(groups, history)
    pairs = claims.select("entity", "group").unique()
    is_plain = pl.col("entity").is_unique() & pl.col("group").is_unique()
    plain = pairs.filter(is_plain).with_columns(keeps=True)
    rivals = claims.join(plain, on="entity", how="anti").with_columns(trust=trust)
    # A detached record has no say in an ID that the rest claim too.
    opposed = detached.join(rivals.select("entity", other="record"), on="other")
    leaving = rivals.join(opposed, on=["record", "entity"], how="semi").select("record", "entity")
    staying = rivals.join(leaving, on=leaving.columns, how="anti")
    rivals = pl.concat([staying, rivals.join(staying, on="entity", how="anti")])
    return pl.concat([plain, _keep_one(_award(rivals), groups, history).select(plain.columns)])


def _claims(groups: pl.DataFrame, history: History) -> pl.DataFrame:
    """One row per record and ID that it has, last had, or had before a merge into that one."""
    present = groups.select("record", "group", is_replaced=False)
    # A record that its source replaced and removed leaves its claims to its successor.
    replaced = (
        history.successors.join(groups, on="record", how="anti")
        .join(present, left_on="successor", right_on="record")
        .select("record", "group", is_replaced=True)
    )
    claimants = pl.concat([present, replaced])
    periods = history.members.with_columns(to_run=pl.lit(NOW, pl.Int32)).select(PERIOD)
    has_past = pl.col("record").is_in(history.past_members["record"].implode())
    settled = periods.filter(~has_past).with_columns(
        first_seen="from_run", first_held="from_run", came_from=pl.lit(None, pl.Int64), is_last=True
    )
    families = history.identities.select("entity", family=pl.coalesce("successor", "entity"))
    travelled = (
        pl.concat([periods.filter(has_past), history.past_members.select(PERIOD)])
        .join(families, on="entity")
        .sort("to_run", "from_run")
        .with_columns(
            first_seen=pl.col("from_run").min().over("record"),
            first_held=pl.col("from_run").min().over("record", "entity"),
            came_from=pl.col("entity").shift().over("record"),
            is_last=pl.col("record").is_last_distinct(),
            is_related=pl.col("family") == pl.col("family").last().over("record"),
        )
        .unique(["record", "entity"], keep="last")
        .filter("is_related")
    )
    claims = pl.concat([settled, travelled.select(settled.columns)]).join(claimants, on="record")
    # Only those who held an ID last have a say in it.
    return claims.filter(pl.col("to_run") == pl.col("to_run").max().over("entity"))


def _award(claims: pl.DataFrame) -> pl.DataFrame:
    """The split rule: one row per ID, with the group that it goes to."""
    goes_back = pl.struct(entity="came_from", group="group").is_in(pl.struct("entity", "group").implode())
    came_by_merge = (pl.col("to_run").min().over("record") <= pl.col("from_run")) | (
        goes_back & (pl.col("came_from") != pl.col("entity"))
    ).fill_null(False)
    part = ["entity", "group"]
    is_earliest = pl.col("from_run") == pl.col("from_run").min().over(part)
    # Where every part came by a merge, the ID is the own one of the part that had it first.
    had_it_first = pl.col("first_held") == pl.col("first_held").min().over("entity")
    return (
        claims.with_columns(came_by_merge=came_by_merge, is_earliest=is_earliest)
        .with_columns(is_incomer=(pl.col("came_by_merge") & pl.col("is_earliest")).any().over(part))
        .with_columns(had_it_first=had_it_first)
        .with_columns(pl.col("had_it_first").any().over(part))
        .with_columns(
            is_owner=(pl.col("is_incomer").all() & ~pl.col("had_it_first").all()).over("entity")
            & pl.col("had_it_first")
        )
        .with_columns(
            is_incomer=pl.col("is_incomer") & ~pl.col("is_owner"),
            is_split=pl.col("group").n_unique().over("entity") > 1,
            is_last=pl.col("is_last").any().over(part),
            holders=pl.len().over(part).cast(pl.Int64),
            best_trust=pl.col("trust").min().over(part),
            smallest_id=pl.col("source_id").sort_by("trust", "source_id").first().over(part),
        )
        .sort("is_replaced", "is_incomer", "trust", "first_seen", "source_id", "record")
        .unique("entity", keep="first")
    )


def _keep_one(awarded: pl.DataFrame, groups: pl.DataFrame, history: History) -> pl.DataFrame:
    """The merge rule: which of its IDs each group keeps."""
    has_own_id = (~pl.col("is_last") & ~pl.col("is_split")).any().over("group")
    takes_own_back = pl.col("is_split") & pl.col("is_incomer") & has_own_id
    is_loser = pl.col("entity").is_in(_losers(awarded, history).implode())
    is_imported = pl.col("first_run") == IMPORTED
    was_shared = pl.struct("entity", "group").is_in(_once_shared(awarded, groups, history).to_struct().implode())
    return (
        awarded.join(history.identities.select("entity", "first_run"), on="entity")
        .sort(
            takes_own_back & ~is_imported,
            ~(was_shared & ~is_loser & (is_imported | ~is_imported.any().over("group"))),
            pl.col("to_run") != NOW,
            pl.when("is_last").then(-NOW).otherwise(-pl.col("holders")),
            pl.when("is_last").then(-NOW).otherwise(-pl.col("to_run")),
            is_loser,
            "first_run",
            "best_trust",
            "smallest_id",
            "entity",
        )
        .with_columns(keeps=pl.col("group").is_first_distinct())
    )


def _once_shared(awarded: pl.DataFrame, groups: pl.DataFrame, history: History) -> pl.DataFrame:
    """entity and group, where all the group's records have had that ID. Parts that come together again resume it.

    A retired ID counts only if they all had it to its end.
    """
    members = groups.join(awarded, on="group", how="semi").select("record", "group", size=pl.len().over("group"))
    periods = pl.concat([history.members, history.past_members], how="diagonal").select("record", "entity", "to_run")
    held = members.join(periods, on="record").group_by("entity", "group", "size", "record")
    ends = held.agg(pl.col("to_run").fill_null(NOW).max())
    is_whole = (pl.len() == pl.col("size").first()) & (
        (pl.col("to_run").max() == NOW) | (pl.col("to_run").n_unique() == 1)
    )
    return ends.group_by("entity", "group").agg(is_whole=is_whole).filter("is_whole").drop("is_whole")


def _losers(awarded: pl.DataFrame, history: History) -> pl.Series:
    """Entities with a record that its source merged into a record of another, in the same group."""
    held = history.members.select("record", "entity").join(awarded.select("entity", "group"), on="entity")
    return (
        history.successors.filter(pl.col("kind") == "merged")
        .join(held, on="record")
        .join(held, left_on=["successor", "group"], right_on=["record", "group"], suffix="_of_master")
        .filter(pl.col("entity") != pl.col("entity_of_master"))["entity"]
    )
