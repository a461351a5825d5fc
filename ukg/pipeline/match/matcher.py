"""Scoring any pair of one entity type's records."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from ukg.model.frames import FEW_ROWS, PAIR, gathered, records_in, semi_join
from ukg.model.tables import Tables
from ukg.settings import Settings
from ukg.system.batches import BATCH_ROWS, batches_of, in_threads
from ukg.system.memory import is_short, spill

from .blocks import candidate_pairs, first_twins
from .company import CompanyStrategy
from .comparison import compared_schema
from .custom import CustomStrategy
from .model import FREQUENCIES, Model, Weights
from .person import PersonStrategy
from .scoring import UNCOMPARED, Comparer, is_sparse, weigh
from .strategy import Strategy

# Gives some columns, or all, of the profiles of some records, or all.
StoredProfiles = Callable[[pl.DataFrame | None, Sequence[str] | None], pl.DataFrame]
STRATEGIES: dict[str, type[Strategy]] = {"company": CompanyStrategy, "person": PersonStrategy}


def strategy_for(settings: Settings, entity_type: str) -> Strategy:
    return STRATEGIES.get(entity_type, CustomStrategy)(settings, entity_type)


class Matcher:
    """Makes each record's profile when it is first needed, and keeps it."""

    def __init__(
        self,
        tables: Tables,
        settings: Settings,
        entity_type: str,
        model: Model | None,
        stored: StoredProfiles | None = None,
    ) -> None:
        """With no model, it counts all the records for a new one, which starts from the shipped weights.

        With `stored`, it reads profiles from there whenever it needs them, and keeps none.
        """
        self.stored = stored
        self.tables = tables
        self.entity_type = entity_type
        self.strategy = strategy_for(settings, entity_type)
        self._profiles: pl.DataFrame | None = None
        self._comparer: Comparer | None = None
        self._has_all = model is None
        if model is None:
            profiles = self._make(None)
            model = first_model(self.strategy, profiles.lazy())
            self._profiles = with_counts(profiles, self.strategy, model)
        self.model = model

    def profiles(self, records: pl.DataFrame | None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """Of those records that exist and are of this type."""
        if self.stored:
            return self.stored(records, columns)
        known = self._known(records)
        known = known[list(columns)] if columns else known
        return known if records is None else semi_join(known, records["record"])

    def compare(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """One row for each pair, in order. Both records must exist."""
        if pairs.is_empty():
            schema = (
                dict.fromkeys(PAIR, pl.Int64) | {"doubted": pl.Boolean} | compared_schema(self.strategy.comparisons)
            )
            return pl.DataFrame(schema=schema)
        records = None if self._has_all else records_in(pairs.select(PAIR))
        profiles = self.stored(records, None) if self.stored else self._known(records)
        comparer = self._comparer
        if comparer is None or comparer.profiles is not profiles:
            comparer = self._comparer = Comparer(profiles, self.strategy, self.model)
        return comparer.compare(pairs)

    def weigh(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return weigh(self.compare(pairs), self.strategy, self.model)

    def _known(self, records: pl.DataFrame | None) -> pl.DataFrame:
        if self._profiles is None or records is None and not self._has_all:
            self._profiles = with_counts(self._make(records), self.strategy, self.model)
            self._has_all = records is None
        elif records is not None and not self._has_all:
            missing = records.join(self._profiles, on="record", how="anti")
            if len(missing):
                added = with_counts(self._make(missing), self.strategy, self.model)
                self._profiles = pl.concat([self._profiles, added], rechunk=True)
        return self._profiles

    def _make(self, records: pl.DataFrame | None) -> pl.DataFrame:
        return make_profiles(self.tables, self.strategy, records)


def make_profiles(tables: Tables, strategy: Strategy, records: pl.DataFrame | None) -> pl.DataFrame:
    """As yet without counts. They are in the order of the records, in which pairs are compared."""
    attributes = strategy.settings.entities[strategy.entity_type].attributes
    columns = ["record", "entity_type", "source", "ids", "work_domain", "more_values", *attributes]
    columns += [f"raw_{name}" for name in strategy.raw_attributes]
    where = pl.DataFrame({"entity_type": [strategy.entity_type]}) if records is None else records
    rows = tables.rows("lookup", where, columns).filter(entity_type=strategy.entity_type)
    profiles = pl.concat(in_threads(partial(strategy.profiles, tables), batches_of(rows, BATCH_ROWS)))
    order = profiles["record"].arg_sort()
    if len(profiles) < FEW_ROWS:
        return profiles[order]
    # Each column is let go once it has been moved, so that the profiles are never held twice.
    moved = (gathered(profiles.drop_in_place(name).to_frame(), order) for name in profiles.columns)
    # Comparing reads most columns all over, which is slow once they are spilled.
    is_large = is_short(int(profiles.estimated_size()))

    def kept(column: pl.Series) -> pl.Series:
        is_spilled = is_large or column.name in UNCOMPARED or is_sparse(column)  # a Comparer packs a copy of that
        return spill(column.to_frame()).to_series() if is_spilled else column

    return pl.DataFrame([kept(each.to_series()) for each in moved])


def with_counts(profiles: pl.DataFrame, strategy: Strategy, model: Model) -> pl.DataFrame:
    batches = in_threads(lambda batch: strategy.counts(batch, model), batches_of(profiles, BATCH_ROWS))
    return profiles.hstack(pl.concat(batches, rechunk=True))


def first_model(strategy: Strategy, profiles: pl.LazyFrame) -> Model:
    """What all of a type's profiles count up to, with the shipped weights."""
    frequencies = pl.concat([FREQUENCIES.to_frame(), *strategy.frequencies(profiles)])
    return Model(Weights(records=profiles.select(pl.len()).collect().item()), frequencies)


def reached_scorer(tables: Tables, settings: Settings, pairs: pl.DataFrame) -> pl.Series:
    """Whether each pair was a candidate or a link. Identical records are compared as one."""
    keys = pl.concat(tables.rows(f"state.{entity_type}_keys") for entity_type in settings.entities)
    # A graph of an earlier release has no codes.
    keys = keys if "code" in keys else keys.with_columns(code=pl.col("record").hash())
    twins = first_twins(keys)

    def of_firsts(rows: pl.DataFrame) -> pl.DataFrame:
        sides = [pl.col(side).replace(*twins) for side in PAIR]
        return rows.select(left_record=pl.min_horizontal(sides), right_record=pl.max_horizontal(sides))

    reached = of_firsts(pl.concat([candidate_pairs(keys), tables.rows("state.links", columns=PAIR)])).unique()
    found = of_firsts(pairs).join(reached.with_columns(reached=True), on=PAIR, how="left", maintain_order="left")
    return found["reached"].fill_null(False)
