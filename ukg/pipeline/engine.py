"""Where a run's heavy steps are done. This is the embedded engine; `spark/` has the other."""

from collections.abc import Mapping

import polars as pl

from ukg.connectors import Extract

from .context import Run
from .extract import load_extract
from .match import Matcher, Model, match
from .normalise import normalise


class Engine:
    def __init__(self, run: Run) -> None:
        self.run = run

    def load_extract(self, source: str, version: str) -> Extract:
        return load_extract(self.run.project, source, version)

    def normalise(
        self, extracts: Mapping[str, Extract], within: Mapping[str, pl.DataFrame | None]
    ) -> pl.DataFrame | None:
        return normalise(self.run, extracts, within)

    def match_all(self, entity_type: str, model: Model | None) -> tuple[Matcher, pl.DataFrame]:
        """The type's matcher, trained if it had no model, and its rows of state.pairs."""
        matcher = Matcher(self.run.graph, self.run.settings, entity_type, model)
        return matcher, match(self.run, matcher, None, train=model is None)[0]
