"""Settings and commands that could be taken for something else."""

import pytest

COMPANIES = {"crm.csv": "id,name\n1,Halden\n"}
CRM = "crm: {type: file, path: crm.csv, entity: company}"


@pytest.mark.parametrize("entities", ["{shared: {attributes: {code: id}}}", "{company: {attributes: {at: text}}}"])
def test_a_name_that_ukg_uses_is_refused(workspace, entities):
    workspace.write(COMPANIES | {"ukg.yaml": f"sources: {{{CRM}}}\nentities: {entities}"})
    assert "itself" in workspace.refused("run")


def test_a_type_that_leaves_the_settings_leaves_no_table(workspace):
    boxes = "boxes: {type: file, path: boxes.csv, entity: box}"
    settings = f"sources: {{{CRM}, {boxes}}}\nentities: {{box: {{attributes: {{code: id}}}}}}"
    workspace.run(COMPANIES | {"ukg.yaml": settings, "boxes.csv": "id,code\n1,A12\n"})
    tables = "select table_name from information_schema.tables where table_name like 'box%'"
    assert workspace.sql(tables)
    workspace.run({"ukg.yaml": f"sources: {{{CRM}}}"}, "--allow-drop boxes")
    assert not workspace.sql(tables)


def test_one_record_of_a_pair_settles_the_type_of_the_other(workspace):
    workspace.run(
        COMPANIES
        | {
            "ukg.yaml": f"sources: {{{CRM}, desk: {{type: zendesk, path: desk}}}}",
            "desk/organizations.csv": "id,name\n7,Ossery\n",
            "desk/users.csv": "id,name\n7,Ida Holm\n",
        }
    )
    assert "apart" in workspace.ukg("why crm:1 desk:7")


def test_with_thresholds_of_0_and_1_every_scored_pair_is_asked(workspace):
    workspace.run(
        {
            "ukg.yaml": f"sources: {{{CRM}}}\nentities: {{company: {{thresholds: {{review: 0, merge: 1}}}}}}",
            "crm.csv": "id,name,domain\n1,Halden,halden.com\n2,Halden,halden.com\n",
        }
    )
    assert workspace.questions() == [["crm:1", "crm:2"]]


def test_a_state_folder_that_holds_no_graph_does_not_let_a_clone_mint_ids(workspace):
    workspace.write(COMPANIES | {"ukg.yaml": f"project: p\nsources: {{{CRM}}}"})
    workspace.ukg("token add ida")
    workspace.refused("import missing")
    assert "ukg restore" in workspace.refused("run")
    workspace.ukg("init --fresh")
    workspace.run()
    assert workspace.groups() == [["crm:1"]]


def test_an_env_file_is_read_past_a_byte_order_mark_and_refused_in_utf_16(workspace):
    workspace.write({"ukg.yaml": f"sources: {{{CRM}}}", ".env": "CRM_KEY=1\n".encode("utf-8-sig")})
    assert workspace.project.environment()["CRM_KEY"] == "1"
    workspace.write({".env": "CRM_KEY=1\n".encode("utf-16")})
    assert "UTF-8" in workspace.refused("run")


@pytest.mark.parametrize(("source", "attribute"), [("zendesk", "role"), ("salesforce", "contact_id")])
def test_an_attribute_cannot_take_over_a_column_that_drops_or_merges_records(workspace, source, attribute):
    sources = f"crm: {{type: {source}, path: crm, fields: {{{attribute}: Own}}}}"
    workspace.write(
        {
            "ukg.yaml": f"sources: {{{sources}}}\nentities: {{person: {{attributes: {{{attribute}: text}}}}}}",
            "crm/users.csv": "id,Own\n1,Office administrator\n",
            "crm/Contact.csv": "Id,Own\na,X\nb,X\n",
        }
    )
    assert f"reads the `{attribute}`" in workspace.refused("run")


def test_a_misspelt_source_is_not_taken_for_a_shared_id(workspace):
    settings = """
        sources:
          billing: {type: file, path: b.csv, entity: company}
          desk: {type: file, path: d.csv, entity: company, ids: {biling: account}}
    """
    assert "Did you mean `billing`?" in workspace.write({"ukg.yaml": settings}).refused("run")
