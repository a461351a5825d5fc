"""The driver's side: what it hands to the executors, and the little that it takes back."""

import hashlib
import math
import shutil
import socket
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from ukg.connectors import Extract
from ukg.errors import UkgError
from ukg.model.frames import PAIR
from ukg.model.runs import Runner
from ukg.model.tables import SLICE, Read, Step
from ukg.pipeline.context import Run
from ukg.pipeline.extract import Version, source_folder
from ukg.pipeline.fingerprint import DERIVED_BY
from ukg.pipeline.match import Matcher, Model
from ukg.pipeline.match.step import train_on, training_share
from ukg.pipeline.normalise.step import ISSUED
from ukg.settings import Settings

from .components import connected_components, write_edges
from .executors import Executors, versions_of
from .folder import WorkFolder, matching_rows
from .joins import PART, Input, Joins, columns_read, tables_of
from .matching import PROFILE_READS, Matching, Profiling
from .normalising import Normalising
from .session import UNCHANGED, spark_context

PARTITION_RECORDS = 250_000
IN_FOLDER = ("lookup", "profiles")  # the tables that executors made, and read where they are


class Spark:
    """For one full run."""

    def __init__(self, run: Run, executors: Executors, cores: int) -> None:
        self.run = run
        self._executors = executors
        self._folder = WorkFolder(executors.folder, cores)

    def load_extract(self, source: str, version: str) -> Extract:
        """Without the records' attributes and IDs, which only the executors read."""
        stored = Version(source_folder(self.run.project, source) / version)
        extract = stored.extract(record_columns=Extract().records.columns)
        shutil.copyfile(stored.folder / "records.parquet", self._folder.file(f"extract.{source}"))
        return extract

    def normalise(self, extracts: Mapping[str, Extract]) -> None:
        run = self.run
        counts = {source: len(extract.records) for source, extract in extracts.items()}
        run.report.summary.records.update(counts)
        enough = max(self._folder.partitions, math.ceil(sum(counts.values()) / PARTITION_RECORDS))
        folder = self._folder = replace(self._folder, partitions=run.settings.spark.partitions or enough)
        for source, extract in extracts.items():
            if not folder.file(f"extract.{source}").exists():  # it is streamed
                folder.write(f"extract.{source}", 0, extract.records)
        for table in ISSUED:
            folder.share(run.graph, table, ["rox_id"])
        tasks = Normalising(folder, run.settings, counts)
        self._executors.shuffle(folder.partitions, tasks.clean, last=tasks.keep)
        folder.store(run.graph, "lookup", "lookup")

    def match(self, entity_type: str, model: Model | None) -> tuple[Matcher, pl.DataFrame]:
        run, folder, executors = self.run, self._folder, self._executors
        records = (folder.scan("lookup", at).filter(entity_type=entity_type) for at in range(folder.partitions))
        with self._inputs((each.select("record").collect() for each in records), PROFILE_READS) as (_, inputs):
            profiling = Profiling(folder, run.settings, entity_type, inputs)
            executors.each(folder.partitions, profiling.make)
        known = model or executors.each(1, profiling.count)[0]

        with executors.broadcast(known) as shared:
            tasks = Matching(folder, run.settings, entity_type, shared)
            compared = executors.shuffle(
                folder.partitions, tasks.keys, tasks.candidates, tasks.left_sides, last=tasks.compare
            )
            folder.store(run.graph, f"state.{entity_type}_keys", "keys")
            matcher = Matcher(
                run.graph, run.settings, entity_type, known, partial(matching_rows, folder.scan("profiles"))
            )
            if model is None:
                share = training_share(sum(compared))
                executors.each(folder.partitions, partial(tasks.sample, share))
                train_on(folder.scan("sample").sort(PAIR).collect(), share, matcher)
            executors.each(folder.partitions, partial(tasks.keep, matcher.model.weights))
        return matcher, folder.collect("kept")

    def components(self, decided: pl.DataFrame, least_score: float) -> pl.DataFrame:
        """`record` and `component`, for the type that was just matched, and the ends of its decided pairs."""
        folder = self._folder
        with self._scratch() as scratch:
            write_edges(scratch, "decided", decided)
            self._executors.each(folder.partitions, partial(_write_edges, folder, scratch, least_score))
            joined = connected_components(self._executors.context, scratch, folder.partitions).collect()
        records = folder.scan("profiles").select("record").collect()
        alone = records.filter(~pl.col("record").is_in(joined["record"].implode()))
        return pl.concat([joined, alone.with_columns(component="record")])

    def of_lookup(self, work: Callable[[pl.DataFrame], pl.DataFrame], columns: list[str]) -> pl.DataFrame:
        """What `work` gives for all the rows of the lookup table, each of which it takes alone."""
        self._executors.each(self._folder.partitions, partial(_of_lookup, self._folder, work, columns))
        return self._folder.collect("made")

    def slice_size(self, rows: int) -> int:
        return math.ceil(rows / self._folder.partitions) or 1

    def each_slice(self, step: Step, slices: list[pl.DataFrame], reads: list[Read]) -> Iterator[list[pl.DataFrame]]:
        with self._inputs(slices, reads) as (folder, inputs):
            counts = self._executors.each(len(slices), partial(_work_slice, folder, step, self.run.settings, inputs))
            for at, count in enumerate(counts):
                yield [folder.scan(f"made {table}", at).collect() for table in range(count)]

    @contextmanager
    def _inputs(
        self, slices: Iterable[pl.DataFrame], reads: list[Read]
    ) -> Iterator[tuple[WorkFolder, dict[str, Input]]]:
        with self._scratch() as scratch:
            folder = WorkFolder(scratch, 0)
            for at, rows in enumerate(slices):
                folder = WorkFolder(scratch, at + 1)
                folder.write(SLICE.table, at, rows.with_columns(pl.lit(at).alias(PART)))
            files = {
                table: self._folder.files(table)
                if table in IN_FOLDER
                else [folder.share(self.run.graph, table, columns)]
                for table, columns in columns_read(reads).items()
            }
            files[SLICE.table] = folder.files(SLICE.table)
            yield folder, Joins(self._executors.context, files).inputs(reads, scratch)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        (scratch := self._folder.path / uuid.uuid4().hex).mkdir()
        scratch.chmod(self._folder.path.stat().st_mode)
        yield scratch
        shutil.rmtree(scratch)


def _of_lookup(folder: WorkFolder, work: Callable[[pl.DataFrame], pl.DataFrame], columns: list[str], at: int) -> None:
    folder.write("made", at, work(folder.scan("lookup", at).select(columns).collect()))


def _write_edges(folder: WorkFolder, scratch: Path, least_score: float, at: int) -> None:
    write_edges(scratch, str(at), folder.scan("kept", at).filter(pl.col("score") >= least_score).select(PAIR).collect())


def _work_slice(folder: WorkFolder, step: Step, settings: Settings, inputs: dict[str, Input], at: int) -> int:
    made = step(tables_of(inputs, at), settings, folder.scan(SLICE.table, at).drop(PART).collect())
    for table, rows in enumerate(made):
        folder.write(f"made {table}", at, rows)
    return len(made)


@contextmanager
def spark_for(run: Run, runner: Runner) -> Iterator[Spark | None]:
    """None unless it is asked for, and the run is full. A delta usually costs less than starting Spark does."""
    with ExitStack() as stack:
        is_wanted = run.options.engine == "spark" and run.is_full
        yield runner("start spark", partial(start_spark, run, stack)) if is_wanted else None


def start_spark(run: Run, stack: ExitStack) -> Spark:
    """It runs until the stack is closed."""
    folder = stack.enter_context(_work_folder(run))
    master = run.options.master or run.settings.spark.master
    context = stack.enter_context(spark_context(master, folder, run.project.state / "spark.log"))
    executors = Executors(context, folder, versions_of(DERIVED_BY))
    return Spark(run, executors, executors.greet())


@contextmanager
def _work_folder(run: Run) -> Iterator[Path]:
    """A project always uses the same one, so the next run removes what a killed one left."""
    project = run.project
    folder = project.state / "next.duckdb.spark"  # which every new draft removes too
    if chosen := run.settings.spark.work_folder:
        own = hashlib.sha256(f"{socket.gethostname()}:{project.folder}".encode()).hexdigest()[:16]
        folder = (project.folder / Path(chosen).expanduser()).resolve() / f"ukg-{own}"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(mode=0o700)
        # Executors may be another user of the parent's group. Nobody else gets in.
        folder.chmod(stat.S_IMODE(folder.parent.stat().st_mode) & ~stat.S_IRWXO | stat.S_IRWXU)
    except OSError as error:
        raise UkgError(
            f"Spark's work folder cannot be made in {folder.parent}: {error.strerror}. {UNCHANGED} "
            "Set `spark: work_folder:` in ukg.yaml to a folder that exists, and that you may write to."
        ) from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
