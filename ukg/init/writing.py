"""The text of a first `ukg.yaml`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from ukg.connectors import key
from ukg.settings import Thresholds

from .finding import Findings, Found

HEADING = """\
# The project's ID. With it, a copy of this folder that lacks .ukg/ refuses to mint new rox_ids.
project: {project}

region: US                    # for phone numbers that name no country
# own_domains: [ourco.com]    # your own staff tie no customers together

sources:                      # most trusted first
"""
EXAMPLES = """\
  # salesforce:
  #   type: salesforce
  #   path: extracts/salesforce    # Account, Contact, Lead, Opportunity, Case; or `url:` for the API
  # zendesk:
  #   type: zendesk
  #   path: extracts/zendesk       # organizations, users, tickets; or `url:`
  # usage:
  #   type: usage
  #   path: extracts/usage         # Segment events, or `accounts` and `users` tables
  # billing:
  #   type: file                   # CSV, TSV, JSON, NDJSON, Parquet or xlsx
  #   path: billing.csv
  #   entity: company              # or person
  #   id: Customer ID
  #   fields: {name: Customer}     # attribute: column
"""
ENDING = f"""
# entities:
#   company:
#     thresholds: {{review: {Thresholds().review}, merge: {Thresholds().merge}}}    # scores between these are asked about
#     survivorship: {{phone: most_recent}}       # by default the most trusted source wins
#
# schedule: "0 * * * *"       # for `ukg serve`
"""


def _scalar(text: str) -> str:
    """Quoted unless plain. No character in it can end a line, so it is safe in a comment too."""
    if re.fullmatch(r"\w[\w./ -]*\w", text) and text != "null":
        return text
    escaped = (each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False))
    return "".join(escaped)


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(map(_scalar, names[:8])) + (f" and {len(names) - 8} more" if len(names) > 8 else "")


def _mapping(columns: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name}: {_scalar(column)}" for name, column in columns.items()) + "}"


def _source_lines(found: Found) -> Iterator[str]:
    yield f"type: {found.type}"
    if (table := found.table) is None:
        yield f"path: {_scalar(found.path)}    # {listed(name.rpartition('/')[2] for name in found.files)}"
        return
    yield f"path: {_scalar(found.path)}"
    yield f"entity: {table.entity_type}    # a guess: company or person"
    yield f"id: {_scalar(table.id)}" + (
        "" if key(table.id) == "id" else "    # a guess: it must never change for a record"
    )
    if renamed := {name: column for name, column in table.columns.items() if key(name) != key(column)}:
        yield "fields:    # guesses. Columns that are named like attributes are read too"
        yield from (f"  {name}: {_scalar(column)}" for name, column in renamed.items())
    if table.ids:
        yield f"# ids: {_mapping(table.ids)}    # records with equal IDs merge, so check before you use this"
    if table.unused:
        yield f"# Not read: {listed(table.unused)}"


def settings_text(project_id: str, findings: Findings) -> str:
    sources = "".join(
        f"  {name}:\n" + "".join(f"    {line}\n" for line in _source_lines(found))
        for name, found in findings.sources.items()
    )
    return HEADING.format(project=_scalar(project_id)) + (sources or EXAMPLES) + ENDING
