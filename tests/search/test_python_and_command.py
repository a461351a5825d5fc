import json
import subprocess
import sys

import polars as pl
import pytest

import ukg


def test_importing_ukg_loads_no_library():
    code = "import sys, ukg; print(sorted({'polars', 'duckdb', 'pydantic', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_entities_and_tables(graph, known):
    rox_id = known.rox_id("billing:b1")
    assert graph.entity("billing:b1") == graph.entity(rox_id)
    assert graph.entity(rox_id).summary.name == "Halden Robotics Limited"
    assert {"crosswalk", "address", "person_ids"} <= set(graph.tables)
    assert all(isinstance(graph.table(name), pl.DataFrame) for name in graph.tables)
    assert graph.table("crosswalk").filter(source="billing", source_id="b1")["rox_id"].to_list() == [rox_id]


def test_mistakes_raise_with_the_remedy(graph, tmp_path):
    for mistake, message in (
        (lambda: ukg.open(tmp_path), "ukg init"),
        (lambda: graph.table("crosswlak"), "Did you mean `crosswalk`"),
        (lambda: graph.entity("nobody"), "source:id"),
        (lambda: graph.entity("vendor:v1"), "joined no entity"),
        (lambda: graph.resolve("person", {"emial": "a"}), "Did you mean `email`"),
        (lambda: graph.resolve("person", {"email": "a"}, max_hop=1), "Did you mean `max_hops`"),
    ):
        with pytest.raises(ukg.UkgError, match=message):
            mistake()


def test_a_first_run_of_a_project_without_people(workspace):
    settings = "sources: {crm: {type: file, path: crm.csv, entity: company}}"
    workspace.write({"ukg.yaml": settings, "crm.csv": "id,name\n1,Halden\n"})
    with ukg.open(workspace.folder) as graph:
        assert graph.run().summary.records == {"crm": 1}
        assert graph.resolve("company", {"name": "Haldem"})["entities"][0]["values"] == {"name": "Halden"}
        assert graph.resolve("person", {"name": "Ida Rowntree", "email": "ida@halden.com"}, terms="x")["entities"] == []


def test_the_command(known, hops):
    def resolve(arguments, input=None):
        return json.loads(known.ukg(f"resolve --entity person {arguments}", input))

    response = resolve("email=allie@jonsson.net email=robert@ossery.com --max-hops 1 --explain --param queries")
    assert hops(response) == {"crm:1": 0, "crm:4": 0, "desk:1": 1}
    assert {"_score", "_explanation"} <= set(response["hits"]["hits"][0]) and response["queries"]
    assert hops(resolve(f"--id crm:9 --id {known.rox_id('crm:4')} --term P-1")) == {"crm:4": 0, "crm:7": 0, "crm:9": 0}
    assert hops(resolve("--request -", '{"ids": {"crm": ["4"]}}')) == {"crm:4": 0}


def test_the_command_prints_no_control_character(known):
    printed = known.ukg("resolve --entity company --id billing:b3")
    assert "\x9b" not in printed and json.loads(printed)["entities"][0]["values"]["name"] == "Pellucid\x9b Labs"


def test_the_commands_refusals(known):
    assert "ATTRIBUTE=VALUE" in known.refused("resolve --entity person Ivy")
    assert "Say what is known" in known.refused("resolve --entity person")
    assert "Did you mean `person`" in known.refused("resolve --entity persn name=Ivy")
