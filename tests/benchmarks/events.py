"""Time and peak memory of reading usage events: python tests/benchmarks/events.py [EVENTS]

Most events fall on a user and day of their own, which is the worst case for the roll-up.
"""

import argparse
import gzip
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from ukg.model.project import Project
from ukg.model.runs import Options
from ukg.pipeline.extract import load_extract, pull
from ukg.settings import load_settings

FILES = 20
EVENTS_PER_USER = 40
DAYS = 90


def write_events(file: Path, start: int, end: int, users: int) -> None:
    number = pl.col("number")
    user = number.hash(1) % users
    events = pl.select(number=pl.int_range(start, end)).select(
        type=pl.when(number % 20 == 0).then(pl.lit("identify")).otherwise(pl.lit("track")),
        messageId=pl.format("message-{}", number),
        userId=pl.format("user-{}", user),
        event=pl.lit("Board Shared"),
        context=pl.struct(groupId=pl.format("workspace-{}", user // 5)),
        traits=pl.when(number % 20 == 0).then(pl.struct(email=pl.format("user{}@example.com", user))),
        timestamp=pl.from_epoch((number.hash(2) % (DAYS * 86_400)).cast(pl.Int64) + 1_780_000_000).dt.to_string(
            "%Y-%m-%dT%H:%M:%S.000Z"
        ),
    )
    with gzip.open(file, "wb", compresslevel=1) as stream:
        for part in events.iter_slices(100_000):
            stream.write(part.write_ndjson().encode())


def measure(folder: Path, previous: str | None) -> None:
    """In a process of its own, so that the peak is the reader's."""
    project, start = Project(folder), time.perf_counter()
    version = pull(project, load_settings(project.settings_file), "usage", previous, Options()).version
    used = resource.getrusage(resource.RUSAGE_SELF)
    seconds = time.perf_counter() - start
    extract = load_extract(project, "usage", version)
    print(
        f"{'one more file' if previous else 'first pull'}: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU-s, "
        f"{used.ru_maxrss / 1e6:.2f} GB; {extract.usage['events'].sum():,} events counted in "
        f"{len(extract.usage):,} rows, {len(extract.records):,} records"
    )
    (folder / "version").write_text(version)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, size, users = Path(scratch), count // FILES, count // EVENTS_PER_USER
        (folder / "ukg.yaml").write_text("sources: {usage: {type: usage, path: events}}")
        (folder / "events").mkdir()
        for part in range(FILES):
            write_events(folder / f"events/{part}.ndjson.gz", part * size, (part + 1) * size, users)
        subprocess.run([sys.executable, __file__, "measure", scratch, ""], check=True)
        # Half of these were read before.
        write_events(folder / "events/more.ndjson.gz", count - size // 10, count + size // 10, users)
        subprocess.run([sys.executable, __file__, "measure", scratch, (folder / "version").read_text()], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["measure"]:
        measure(Path(sys.argv[2]), sys.argv[3] or None)
    else:
        parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
        parser.add_argument("events", nargs="?", type=int, default=20_000_000)
        main(parser.parse_args().events)
