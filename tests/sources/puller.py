"""Pulls the one source of a project, `crm`, as successive runs would."""

import json

import pytest
import yaml

from ukg.errors import UkgError
from ukg.model.runs import Options
from ukg.pipeline.extract import load_extract, pull
from ukg.settings import load_settings

BOOKKEEPING = ("entity_type", "object", "source_id", "updated_at")


def ndjson(*objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


def filled(row):
    """Without blanks, and with a list of one as its value, since those mean the same."""
    values = {name: value for name, value in row.items() if value not in (None, [])}
    return {name: v[0] if isinstance(v, list) and len(v) == 1 else v for name, v in values.items()}


def content(extract):
    return [sorted(map(filled, part.to_dicts()), key=lambda row: str(sorted(row.items()))) for part in parts(extract)]


def parts(extract):
    return extract.records, extract.activities, extract.usage


class Puller:
    def __init__(self, workspace):
        self.workspace, self.project = workspace, workspace.project
        self.version, self.notes = None, ""

    def configure(self, others=None, settings=None, **source):
        document = {"sources": {**(others or {}), "crm": source}, **(settings or {})}
        return self.write({"ukg.yaml": yaml.safe_dump(document, sort_keys=False)})

    def write(self, files):
        self.workspace.write(files)
        return self

    def pull(self, files=None, **options):
        self.write(files or {})
        settings = load_settings(self.project.settings_file)
        pulled = pull(self.project, settings, "crm", self.version, Options(**options))
        self.version, self.notes = pulled.version, "\n".join(pulled.notes)
        self.extract = load_extract(self.project, "crm", self.version)
        return self

    def afresh(self):
        return Puller(self.workspace).pull().extract

    def refused(self, files=None, **options):
        with pytest.raises(UkgError) as refusal:
            self.pull(files, **options)
        return str(refusal.value)

    def table(self, name, content, entity="company", **source):
        """Get ready to read one file."""
        self.version = None
        return self.configure(type="file", path=name, entity=entity, **source).write({name: content})

    @property
    def records(self):
        return {
            row["source_id"]: {name: value for name, value in filled(row).items() if name not in BOOKKEEPING}
            for row in self.extract.records.to_dicts()
        }

    @property
    def activities(self):
        return {row["source_id"]: row for row in self.extract.activities.to_dicts()}

    @property
    def successors(self):
        return sorted(self.extract.successors.select("source_id", "successor_id", "kind").rows())

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.project.state.rglob("*") if path.is_file())
