"""Which properties of a node are ukg's. The marker lists them by label, so no node has to."""

from contextlib import suppress

import polars as pl

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.settings import Settings
from ukg.store import read_graph

from .cypher import SET_ASIDE, Nodes
from .names import label_of
from .wanted import node_types
from .writer import Writer

Properties = dict[str, list[str]]


def labelled(settings: Settings) -> Properties:
    return {label_of(name): properties for name, properties in node_types(settings).items()}


def own_properties(project: Project, writer: Writer, wanted: Properties, other_labels: list[str]) -> list[str]:
    """Remove the properties that ukg gives up, and set the user's aside where it takes their names.

    Gives the labels that ukg no longer writes.
    """
    listed = writer.facts.get("properties")
    held = listed or _unlisted(project, wanted)
    for label in held.keys() & wanted:
        for name in set(held[label]).symmetric_difference(wanted[label]):
            find = f"MATCH (it:`{label}` {{ukg_project: $project}}) WHERE it.`{name}` IS NOT NULL RETURN it.ukg_key"
            keys = pl.DataFrame(writer.read(find), {"ukg_key": pl.Int64}, orient="row")
            aside = f", it.`{name}{SET_ASIDE}` = it.`{name}`" if name in wanted[label] else ""
            # A digest covers no names, so a renamed attribute would pass for unchanged.
            writer.write(f"{Nodes(label).find()} SET it.ukg_digest = 0{aside} REMOVE it.`{name}`", keys)
    writer.set_fact("properties", held | wanted)
    writer.properties = held | writer.properties
    writer.commit()
    return sorted(set(listed or other_labels) - set(wanted))


def _unlisted(project: Project, wanted: Properties) -> Properties:
    """An earlier release kept no list. What it wrote came from these settings, or from those before the last run."""
    earlier: Properties = {}
    with suppress(UkgError), read_graph(project, project.previous_graph_file) as graph:
        earlier = labelled(graph.settings)
    return earlier | {label: [*names, *earlier.get(label, [])] for label, names in wanted.items()}
