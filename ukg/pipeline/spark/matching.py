"""The tasks that match one entity type, in the order in which they run. The rules are all in `match/`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from ukg.model.frames import PAIR
from ukg.model.tables import SLICE, Frames, Read
from ukg.pipeline.match import Matcher, Model
from ukg.pipeline.match.blocks import candidate_pairs
from ukg.pipeline.match.matcher import first_model, make_profiles, strategy_for, with_counts
from ukg.pipeline.match.model import Weights
from ukg.pipeline.match.step import compare, in_sample, kept_pairs, keys_of, pairs_to_compare
from ukg.pipeline.match.strategy import Strategy
from ukg.settings import Settings

from .executors import TO
from .folder import WorkFolder, matching_rows
from .joins import Input, tables_of

if TYPE_CHECKING:
    from pyspark import Broadcast

JOBS = SLICE.to("state.affiliations")
# What `Strategy.profiles` reads besides `lookup`, and the links.
PROFILE_READS = [
    JOBS,
    JOBS.to("state.employers", "target", "record"),
    *(SLICE.to(f"state.{name}") for name in ("company_domains", "former_emails", "staff")),
    SLICE.to("state.links", by="left_record"),
    Read("state.shared_values"),
]


@dataclass(frozen=True)
class Tasks:
    folder: WorkFolder
    settings: Settings
    entity_type: str

    @property
    def strategy(self) -> Strategy:
        return strategy_for(self.settings, self.entity_type)


@dataclass(frozen=True)
class Profiling(Tasks):
    inputs: dict[str, Input]

    def make(self, partition: int) -> None:
        tables = tables_of(self.inputs, partition)
        tables["lookup"] = self.folder.scan("lookup", partition).filter(entity_type=self.entity_type).collect()
        self.folder.write("uncounted", partition, profiles := make_profiles(tables, self.strategy, None))
        links = tables.rows("state.links", profiles.select(left_record="record"), [*PAIR, "method"])
        self.folder.write("links", partition, links)

    def count(self, _: int) -> Model:
        """The one task that reads every partition, a few columns at a time."""
        return first_model(self.strategy, self.folder.scan("uncounted"))


@dataclass(frozen=True)
class Matching(Tasks):
    model: Broadcast[Model]

    def keys(self, partition: int) -> pl.DataFrame:
        """Sent on by key, so that every block is whole in one partition."""
        strategy, model = self.strategy, self.model.value
        profiles = with_counts(self.folder.scan("uncounted", partition).collect(), strategy, model)
        self.folder.write("profiles", partition, profiles)
        keys = keys_of(profiles, strategy, model)
        self.folder.write("keys", partition, keys)
        # The lowest bits are the key's strength, which is far from even.
        return keys.with_columns((pl.col("key") // 4 % self.folder.partitions).alias(TO))

    def candidates(self, _: int, keys: pl.DataFrame) -> pl.DataFrame:
        """Sent on by left record, which brings together a pair that several blocks found."""
        return candidate_pairs(keys).with_columns(self.folder.partition_of("left_record").alias(TO))

    def left_sides(self, partition: int, candidates: pl.DataFrame) -> pl.DataFrame:
        """Candidates and links, sent on by right record. A profile goes once to each partition that needs it."""
        profiles = self.folder.scan("profiles", partition).collect()
        links = self.folder.scan("links", partition).collect()
        pairs = pl.concat([links, candidates], how="diagonal").group_by(PAIR).agg(pl.col("method").min())
        return (
            pairs.group_by(self.folder.partition_of("right_record").alias(TO), record="left_record")
            .agg(pl.struct(*PAIR, "method").alias("@pairs"))
            .join(profiles, on="record")
        )

    def compare(self, partition: int, left_sides: pl.DataFrame) -> int:
        own = self.folder.scan("profiles", partition).collect()
        profiles = pl.concat([own, left_sides.drop("@pairs").join(own, on="record", how="anti")])
        pairs = left_sides["@pairs"].explode().struct.unnest()
        stored = partial(matching_rows, profiles.lazy())
        matcher = Matcher(Frames(), self.settings, self.entity_type, self.model.value, stored)
        compared = compare(
            pairs_to_compare(self.settings, pairs.select(PAIR), pairs.drop_nulls("method"), profiles), matcher
        )
        self.folder.write("compared", partition, compared)
        return len(compared)

    def sample(self, share: float, partition: int) -> None:
        rows = self.folder.scan("compared", partition).filter(in_sample(share))
        self.folder.write("sample", partition, rows.collect())

    def keep(self, weights: Weights, partition: int) -> None:
        compared = self.folder.scan("compared", partition).collect()
        self.folder.write(
            "kept", partition, kept_pairs(compared, self.strategy, self.model.value.with_weights(weights))
        )
