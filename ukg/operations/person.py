"""Who is to be erased: their records, and the texts by which other records may name them."""

from collections.abc import Iterable

import polars as pl
from pydantic import BaseModel

from ukg import kinds
from ukg.connectors import long_ids
from ukg.entities import find_record
from ukg.erasures import ERASED, SPARED, Erasures, as_text, find_erased, is_about_people
from ukg.errors import UkgError
from ukg.frames import on_distinct
from ukg.kinds import email, person_name
from ukg.link import MAX_HOLDERS
from ukg.project import Project
from ukg.records import RecordKey
from ukg.settings import Settings
from ukg.store import Graph, read_graph, sql_text
from ukg.words import fold

from .stored import snapshots

KEY = ["entity_type", "source_id"]


class Person(BaseModel):
    records: set[RecordKey]
    spared: set[RecordKey] = set()  # other people's, which hold one of the addresses or IDs
    names: set[str] = set()  # as stored
    addresses: set[str] = set()  # personal ones only
    employers: set[str] = set()  # their names, folded

    def enter(self, erasures: Erasures) -> None:
        for mark, records in (ERASED, self.records), (SPARED, self.spared):
            for source in {record.source for record in records}:
                erasures.mark(source, mark, keys_in(records, source))
        erasures.add_addresses(pl.Series(sorted(self.addresses), dtype=pl.String))

    def is_named_in(self, values: pl.Series) -> pl.Series:
        """Only a whole name counts, in either order. A single word is too many people's."""
        names = pl.Series(sorted(self.names), dtype=pl.String)
        spellings = [name.split() for name in pl.concat([fold(names), person_name.form(names)]).drop_nulls()]
        phrases = {
            f" {' '.join(words)} "
            for whole in spellings
            for words in (whole, [whole[0], whole[-1]], [whole[-1], whole[0]])
            if len(whole) > 1 and min(len(whole[0]), len(whole[-1])) > 1
        }
        # Scripts without spaces write a whole name as one word.
        phrases |= {whole[0] for whole in spellings if len(whole) == 1 and min(whole[0]) >= "\u2e80" and whole[0][1:]}
        # The apostrophe of "Okafor's" would be folded away, and leave another word.
        texts = as_text(values).str.replace_all(r"['’]s\b", "")
        if not phrases:
            return pl.repeat(False, len(texts), eager=True)
        return (" " + on_distinct(texts, fold) + " ").str.contains_any(list(phrases)).fill_null(False)


def keys_in(records: Iterable[RecordKey], source: str) -> pl.DataFrame:
    keys = [(record.entity_type, record.source_id) for record in records if record.source == source]
    return pl.DataFrame(keys, dict.fromkeys(KEY, pl.String), orient="row")


def own_names(records: pl.DataFrame, settings: Settings, entity_type: str) -> list[pl.Series]:
    """What the records of one type are called, in each way that they say it."""
    attributes = settings.entities[entity_type].attributes
    main = next(name for name, kind in attributes.items() if kind == "person_name")
    names = [as_text(records[main])] if main in records else []
    if parts := [as_text(records[part]) for part in ("first_name", "last_name") if part in records]:
        names.append(pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series())
    return [kinds.clean("person_name", name, settings.region) for name in names]


def find_person(project: Project, text: str, entity_type: str | None) -> Person:
    """By a rox_id or a record, which may have left the graph."""
    with read_graph(project) as graph:
        records = _records_of(graph, _entity(graph, text, entity_type))
        spared: set[RecordKey] = set()
        while True:
            person = describe(project, records, spared)
            person.enter(trial := Erasures())
            if not (others := recognised(project, trial) - records - spared):
                return person
            for other in sorted(others):
                held = graph.fetch("from state.members where record = $record", record=other.number)
                whole = _records_of(graph, held[0]["entity"]) if held else {other}
                (spared if _is_somebody_else(graph, person, whole) else records).update(whole)


def recognised(project: Project, erasures: Erasures) -> set[RecordKey]:
    return {
        RecordKey(entity_type, source, source_id)
        for settings, source, snapshot in snapshots(project)
        for entity_type, source_id in find_erased(erasures, settings, source, snapshot).iter_rows()
    }


def describe(project: Project, records: set[RecordKey], spared: set[RecordKey]) -> Person:
    """From every extract, since the graph may have dropped a record, or an earlier name."""
    names, addresses, employers = ([pl.Series(dtype=pl.String)] for _ in range(3))
    for settings, source, snapshot in snapshots(project):
        theirs = snapshot.extract.records.join(keys_in(records, source), on=KEY, how="semi")
        for rows in theirs.partition_by("entity_type"):
            attributes = settings.entities[entity_type := rows["entity_type"][0]].attributes
            names += own_names(rows, settings, entity_type)
            addresses.append(rows["source_id"].filter(rows["source_id"].str.contains("@", literal=True)))
            for column in rows:
                values = column.explode() if column.dtype == pl.List else column
                if attributes.get(column.name) == "email":
                    addresses.append(values)
                elif attributes.get(column.name) == "company_name":
                    employers.append(values)
    with read_graph(project) as graph:
        numbers = pl.DataFrame({"record": [record.number for record in records]}, {"record": pl.Int64})
        employers.append(graph.query(sql_text("operations/employer_names"), theirs=numbers).to_series())
        shared = graph.rows("state.shared_values").filter(pl.col("holders") >= MAX_HOLDERS)["text"]
        cleaned = kinds.clean("email", pl.concat(addresses), graph.settings.region).drop_nulls()
    is_personal = ~email.is_role(cleaned) & ~email.form(cleaned).is_in(email.form(shared).implode())
    return Person(
        records=records,
        spared=spared,
        names=set(pl.concat(names).drop_nulls()),
        addresses=set(cleaned.filter(is_personal)),
        employers=set(fold(pl.concat(employers)).drop_nulls()),
    )


def _entity(graph: Graph, text: str, entity_type: str | None) -> int:
    source, colon, source_id = text.partition(":")
    long_id = pl.select(long_ids(pl.lit(source_id))).item()
    found = graph.fetch(sql_text("operations/named_entities"), text=text, source=source, ids=[source_id, long_id])
    if not found and colon:
        find_record(graph, text, entity_type)  # says what is wrong with it
    found = [row for row in found if entity_type in (None, row["entity_type"])]
    if not found:
        raise UkgError(
            f"No entity has the record or rox_id `{text}`, so nothing was erased. Find it with `ukg show TEXT`."
        )
    people = [row for row in found if is_about_people(graph.settings, row["entity_type"])]
    if not people:
        raise UkgError(
            f"{text} is a {found[0]['entity_type']}, and only people can be erased. "
            "To leave it out, use `exclude` in ukg.yaml."
        )
    if len(people) > 1:
        raise UkgError(f"{text} is the ID of people of several types. Add `--entity TYPE`.")
    return int(people[0]["entity"])


def _records_of(graph: Graph, entity: int) -> set[RecordKey]:
    rows = graph.fetch(sql_text("operations/records_of_entity"), entity=entity)
    if not rows:
        raise UkgError("That rox_id has no records: its person was erased already.")
    return {RecordKey(**row) for row in rows}


def _is_somebody_else(graph: Graph, person: Person, records: set[RecordKey]) -> bool:
    """Whether records that share an address or an ID with the person have another name, or were held apart."""
    ours, theirs = ({record.number for record in side} for side in (person.records, records))
    for pair in graph.rows("state.verdicts").filter(verdict="different").drop("verdict").iter_rows():
        if ours.intersection(pair) and theirs.intersection(pair):
            return True
    rows = graph.rows("lookup", pl.DataFrame({"record": list(theirs)}))
    if rows.is_empty():
        return False
    names = pl.concat(own_names(rows, graph.settings, rows["entity_type"][0]))
    known = person_name.form(pl.Series(sorted(person.names), dtype=pl.String))
    forms = person_name.form(names).drop_nulls()
    return len(forms) > 0 and not forms.is_in(known.implode()).any()
