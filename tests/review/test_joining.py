"""Same joins whole entities, undo gives them back, and IDs and pins stay with the entity."""

import shutil

import pytest
from workspace import Workspace

from ukg.demo.sample import generate
from ukg.review.deciding import deciding
from ukg.store import read_graph

HEAD = "id,name,domain,city\n"
GRAYWICK, OTTER = "Graywick Media,graywick.com,Leeds\n", "Otter Bakery,otterbakery.com,York\n"
FILES = {
    "ukg.yaml": """
        sources:
          crm: {type: file, path: crm.csv, entity: company}
          desk: {type: file, path: desk.csv, entity: company}
          app: {type: file, path: app.csv, entity: company}
    """,
    "crm.csv": f"{HEAD}g,{GRAYWICK}o,{OTTER}",
    "desk.csv": f"{HEAD}g,{GRAYWICK}o,{OTTER}",
    "app.csv": f"{HEAD}g,{GRAYWICK}o,{OTTER}",
}
GS, OS = (sorted(f"{source}:{id}" for source in ("crm", "desk", "app")) for id in "go")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("two"))
    workspace.run(FILES)
    assert workspace.groups() == [GS, OS]
    return workspace.folder


@pytest.fixture
def two(first_run, tmp_path):
    return Workspace(shutil.copytree(first_run, tmp_path / "project"))


def on_the_page(workspace, client):
    form = {"entity_type": "company", "left": "desk:g", "right": "app:o", "answer": "same"}
    client.post("/review/answer", data=form).raise_for_status()
    workspace.run()


def by_import(workspace, client):
    workspace.write({"same.csv": "left_source,left_id,right_source,right_id,match\ndesk,g,app,o,1\n"})
    workspace.ukg("review import same.csv")


WAYS_IN = {
    "terminal": lambda workspace, client: workspace.ukg("review same desk:g app:o"),
    "api": lambda _, client: client.post(
        "/api/decisions", json={"verdict": "same", "left": "desk:g", "right": "app:o"}
    ),
    "page": on_the_page,
    "import": by_import,
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_same_joins_whole_entities_and_undo_gives_their_ids_back(two, connect, way):
    before = two.rox_ids()
    WAYS_IN[way](two, connect(two))
    assert two.groups() == [sorted(GS + OS)]
    two.run(options="--full")
    assert two.groups() == [sorted(GS + OS)]
    two.ukg("review undo crm:o crm:g")
    assert two.rox_ids() == before


def test_a_member_that_changes_leaves_and_the_rest_stay_joined(two):
    two.ukg("review same desk:g app:o")
    two.run({"crm.csv": f"{HEAD}g,{GRAYWICK}o,Pellucid Labs,pellucid.io,Oslo\n"})
    expected = [["app:g", "app:o", "crm:g", "desk:g", "desk:o"], ["crm:o"]]
    assert two.groups() == expected
    two.run(options="--full")
    assert two.groups() == expected


def test_a_record_that_has_left_a_merge_is_alone_and_cannot_be_detached(two):
    two.ukg("review same desk:g crm:o")
    two.run({"crm.csv": f"{HEAD}g,{GRAYWICK}o,Pellucid Labs,pellucid.io,Oslo\n"})
    assert "alone already" in two.ukg("review detach crm:o")


@pytest.mark.parametrize("record", ["desk:g", "crm:g"])
def test_a_detached_member_leaves_alone_and_without_the_id(two, record):
    two.ukg("review same desk:g app:o")
    two.ukg(f"review pin {record} industry Publishing")
    before = two.rox_ids()
    two.ukg(f"review detach {record}")
    two.run(options="--full")
    assert [each for each, rox_id in two.rox_ids().items() if rox_id != before[each]] == [record]
    assert (two.entity("app:g")["industry"], two.entity(record)["industry"]) == ("Publishing", None)
    two.ukg(f"review undo {record}")
    assert two.rox_ids() == before


def test_the_joined_stay_joined_when_the_named_records_are_deleted(two):
    two.ukg("review same desk:g app:o")
    two.run({"desk.csv": f"{HEAD}o,{OTTER}", "app.csv": f"{HEAD}g,{GRAYWICK}"})
    assert two.groups() == [["app:g", "crm:g", "crm:o", "desk:o"]]


def test_only_a_different_decision_refuses_and_a_contradiction_is_shown(two, connect):
    two.run({"ukg.yaml": FILES["ukg.yaml"].replace("crm.csv,", "crm.csv, unique: true,")})
    client, pair = connect(two), {"entity_type": "company", "left": "desk:g", "right": "app:o"}
    cause = client.get("/api/compare", params=pair).json()["contradiction"]
    assert cause in client.get("/compare", params=pair).text
    assert cause in two.ukg("review same desk:g app:o")
    assert len(two.groups()) == 1
    two.ukg("review undo desk:g app:o")
    two.ukg("review different app:g desk:o")
    assert "app:g and desk:o are different" in two.refused("review same desk:g app:o")


def test_a_pin_outlives_its_record_and_undoing_it_brings_back_the_one_before(two):
    for value in "Print", "Radio", "Film":
        two.ukg(f"review pin crm:g industry {value}")
    two.run({"crm.csv": f"{HEAD}o,{OTTER}"})
    for value in "Film", "Radio", "Print":
        assert two.entity("app:g")["industry"] == value
        two.ukg("review undo app:g --pin industry")
    assert two.entity("app:g")["industry"] is None


def test_a_pin_goes_back_to_its_own_entity_when_a_merge_is_undone(two):
    two.ukg("review pin app:o industry Baking")
    two.ukg("review same desk:g app:o")
    assert two.entity("crm:g")["industry"] == "Baking"
    two.ukg("review undo desk:g app:o")
    assert (two.entity("crm:g")["industry"], two.entity("crm:o")["industry"]) == (None, "Baking")


@pytest.mark.parametrize(("first", "second"), ["go", "og"])
def test_pins_from_before_and_during_a_merge_part_with_their_records(two, first, second):
    two.ukg(f"review pin app:{first} industry Before")
    two.ukg("review same desk:g app:o")
    two.ukg(f"review pin app:{second} industry During")
    assert two.entity("crm:g")["industry"] == "During"
    two.ukg("review undo desk:g app:o")
    assert [two.entity(f"crm:{id}")["industry"] for id in (first, second)] == ["Before", "During"]


def test_saying_same_again_changes_nothing_and_undoing_it_parts_them(two):
    before = two.rox_ids()
    two.ukg("review same desk:g app:o")
    two.ukg("review same app:o desk:g")
    assert len(two.groups()) == 1
    two.ukg("review undo desk:g app:o")
    assert two.rox_ids() == before


def test_a_different_on_a_deleted_member_still_refuses(two):
    two.ukg("review same desk:g app:g")
    two.ukg("review different desk:g crm:o")
    two.run({"desk.csv": f"{HEAD}o,{OTTER}"})
    assert "desk:g and crm:o are different" in two.refused("review same crm:g app:o")


def test_a_renamed_source_keeps_its_members_in_a_merge(two):
    two.ukg("review same desk:g app:o")
    two.ukg("source rename crm sales")
    two.run(options="--full")
    assert len(two.groups()) == 1


@pytest.mark.parametrize(("chosen", "verdicts"), [([0], ["different", "same"]), ([0, 1], ["same", "same"])])
def test_every_candidate_that_is_shown_gets_an_answer(business, client, chosen, verdicts):
    form = {"entity_type": "company", "left": "salesforce:d", "right": ["vendor:91", "vendor:92"], "answer": "same"}
    assert client.post("/review/answer", data=form).status_code == 400
    client.post("/review/answer", data=form | {"chosen": chosen}).raise_for_status()
    business.run()
    assert sorted(row["verdict"] for row in business.sql("from decisions")) == verdicts
    assert ["salesforce:d", "vendor:91", "vendor:92"][: 1 + len(chosen)] in business.groups()
    assert not [question for question in business.questions() if "salesforce:d" in question]


@pytest.fixture(scope="module")
def built_sample(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sample"))
    generate(workspace.folder, 5000, 1)
    workspace.run()
    return workspace


@pytest.fixture
def sample(built_sample, tmp_path):
    return Workspace(shutil.copytree(built_sample.folder, tmp_path / "sample"))


def test_a_filter_never_hides_a_candidate(sample, connect):
    client = connect(sample)
    listed = client.get("/api/questions", params={"source": "salesforce", "limit": 200}).json()["questions"]
    question, rival = next(
        (question, rival)
        for question in listed
        for rival in question["rivals"]
        if "salesforce" not in (rival["left"]["source"], rival["right"]["source"])
    )
    record, candidate = (f"{rival[end]['source']}:{rival[end]['source_id']}" for end in ("left", "right"))
    query = {"source": "salesforce", "record": record, "entity_type": question["left"]["entity_type"]}
    assert f'value="{candidate}"' in client.get("/review", params=query).text


def test_undo_withdraws_what_the_model_learned(sample):
    before, questions = sample.rox_ids(), sample.questions()
    pair = "left_source, left_id, right_source, right_id"
    rows = sample.sql(f"select {pair}, 1 as match from review")
    # Only answers that surprise it change the model.
    rows += sample.sql(
        f"select {pair}, 0 as match from matches where method = 'score' and outcome = 'merged' and entity_type = 'person' "
        "and (left_source, left_id) in (select (min(source), min(source_id)) from crosswalk group by rox_id "
        "having count(*) = 2 and count(distinct source) = 2 and arg_min(source_id, source) = min(source_id)) "
        "order by all limit 30"
    )
    lines = [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]
    sample.write({"same.csv": "\n".join(lines)}).ukg("review import same.csv")
    model = sample.sql("from state.facts where name = 'model'")
    sample.run(options="--full --accept")
    assert sample.sql("from state.facts where name = 'model'") != model
    assert all(sample.rox_id(one) == sample.rox_id(other) for one, other in questions)

    with read_graph(sample.project) as graph, deciding(sample.project, graph, "Ana", None) as session:
        session.withdraw(session.log.select("undone_at is null"))
    sample.run(options="--accept")
    assert sample.sql("from state.facts where name = 'model'") == model
    assert (sample.rox_ids(), sample.questions()) == (before, questions)
