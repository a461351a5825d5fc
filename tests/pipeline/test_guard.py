SETTINGS = """
    sources:
      crm: {type: file, path: crm.csv, entity: box}
    entities:
      box: {attributes: {label: text, code: id}, resolvers: {code: [code]}, fuzzy: false}
"""


def boxes(count=400, pairs=0):
    """The first `pairs` pairs of boxes share a code."""
    rows = [f"{n},Box {n},c{n - n % 2 if n < 2 * pairs else n}" for n in range(count)]
    return {"ukg.yaml": SETTINGS, "crm.csv": "\n".join(["id,label,code", *rows])}


def test_a_run_that_reshapes_the_graph_stops_until_accepted(workspace):
    workspace.run(boxes())
    before = workspace.rox_ids()
    message = workspace.write(boxes(pairs=101)).refused("run")
    assert "101 of the 400" in message and "--accept" in message and "into Box" in message
    assert "It will need --accept" in workspace.ukg("run --dry-run")
    assert workspace.rox_ids() == before

    workspace.run(options="--accept")
    assert len(workspace.groups()) == 299
    assert "101 would be split" in workspace.write(boxes()).refused("run")
    workspace.run(boxes(pairs=1))  # 100 is not over 100
    assert len(workspace.groups()) == 399


def test_an_allowed_drop_and_decisions_do_not_count(workspace):
    workspace.run(boxes(500))
    assert "120 would be dropped" in workspace.write(boxes(380)).refused("run")
    workspace.run(options="--allow-drop crm")
    rows = [f"box,crm,{n},crm,{n + 1},same" for n in range(0, 240, 2)]
    header = "entity_type,left_source,left_id,right_source,right_id,verdict"
    workspace.write({"old/decisions.csv": "\n".join([header, *rows])}).ukg(f"import {workspace.folder / 'old'}")
    workspace.run()
    assert len(workspace.groups()) == 260


def test_a_dry_run_shows_examples(workspace):
    workspace.run(boxes(4))
    shown = workspace.run({"crm.csv": "id,label,code\n0,Box 0,c0\n1,Box 1,c0\n2,Crate,c2\n"}, "--dry-run")
    for line in ("Box 1 (crm:1) into Box 0 (crm:0)", "1 would be dropped", "Box 3 (crm:3)", "label: Box 2 -> Crate"):
        assert line in shown
    assert len(workspace.groups()) == 4


def test_a_type_that_leaves_the_settings_takes_its_tables(workspace):
    workspace.run(boxes(4))
    settings = "sources: {crm: {type: file, path: crm.csv, entity: company, fields: {name: label}}}"
    workspace.run({"ukg.yaml": settings}, "--allow-drop crm")
    assert not workspace.sql("from information_schema.tables where table_name in ('box', 'box_ids', 'box_values')")
    assert {row["entity_type"] for row in workspace.sql("from crosswalk")} == {"company"}
