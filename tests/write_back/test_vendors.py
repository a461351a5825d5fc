"""What holds for every vendor."""

import pytest
from sources.loopback import Reply
from ukg.connectors.writing import Writer
from write_back.desks import BILLING, Zendesk


class Killed(BaseException):
    pass


def test_consent_writing_a_refusal_and_undoing(vendor):
    ids = vendor.companies(None, "theirs", None, None)
    vendor.configure()
    said = vendor.refused("run")
    assert f"{vendor.field} has not been given `rox_id` before, and would get 4 values, 1 of them over" in said
    assert f"{ids[1]}: theirs -> {vendor.rox_ids(ids)[1]}" in vendor.ukg("run --dry-run --accept")
    assert "is stopped, with 4 values to write" in vendor.refused("status --check")
    assert vendor.updates == 0 and vendor.log("outcome") == []

    vendor.refuse(ids[2])
    assert "crm refused 1 value" in vendor.ukg("run --accept")
    assert vendor.values(ids) == [None if id == ids[2] else vendor.rox_ids([id])[0] for id in ids]
    vendor.ukg("run")
    assert sorted(vendor.log("outcome")) == ["refused", "written", "written", "written"]
    assert "with 1 value to write, of which it refused 1" in vendor.refused("status --check")
    vendor.refuse()
    assert "wrote 1 value" in vendor.ukg("run")
    assert vendor.values(ids) == vendor.rox_ids(ids)

    updates, signs = vendor.updates, vendor.server.count("show_many") + vendor.server.count("companies/batch/read")
    assert "Nothing has changed" in vendor.ukg("run")
    assert vendor.updates == updates
    assert vendor.server.count("show_many") + vendor.server.count("companies/batch/read") == signs
    assert "crm: up to date" in vendor.ukg("status --check")

    vendor.enter(ids[3], "later")
    assert "3 values would be restored" in vendor.ukg("write-back undo --dry-run")
    assert vendor.updates == updates
    assert "left 1 value" in vendor.ukg("write-back undo")
    assert "was undone" in vendor.refused("run")
    assert vendor.values(ids) == [None, "theirs", None, "later"]
    assert sorted(vendor.log("kind, outcome")) == ["undo,written"] * 3 + ["write,undone"] * 3 + ["write,written"]


def test_a_kill_after_sending_loses_no_old_value_and_a_written_value_is_no_evidence(vendor, monkeypatch):
    one, other = ids = vendor.companies(None, "Boats")
    vendor.configure({vendor.field: "tier"}, {"fields": {"tier": vendor.field}}, BILLING, entities={
        "company": {"attributes": {"tier": "text"}, "survivorship": {"tier": "most_recent"}}
    })  # fmt: skip
    billing = f"id,crm_id,tier,updated_at\n1,{one},Gold,2027-01-15T08:05:00Z\n2,{other},Silver,2027-01-15T08:05:00Z\n"
    vendor.workspace.write({"billing.csv": billing})
    vendor.server.on(vendor.update_path, Reply({}, 429, {"Retry-After": 7}), times=2)

    def write_and_die(writer, *arguments, write=Writer.write):
        write(writer, *arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Writer, "write", write_and_die)
        vendor.ukg("run --accept")
    assert vendor.values(ids) == ["Gold", "Silver"] and vendor.clock.sleeps.count(7) == 2
    updates = vendor.updates
    assert "Nothing has changed" in vendor.ukg("run")
    assert vendor.updates == updates
    assert sorted(vendor.log("old_value, new_value, outcome")) == [",Gold,written", "Boats,Silver,written"]
    if vendor.type != "salesforce":  # the rest is the same code for all
        return

    # Were ukg's own values evidence, they would be the most recent, and outlive the ones that they came from.
    vendor.workspace.write({"billing.csv": billing.replace("Gold", "").replace("Silver", "Bronze")})
    vendor.ukg("run --full")
    assert vendor.values(ids) == [None, "Bronze"]
    vendor.ukg("write-back undo --since 2")
    assert vendor.values(ids) == ["Gold", "Silver"]
    vendor.ukg("write-back undo")
    assert vendor.values(ids) == [None, "Boats"]


def test_a_zendesk_job_that_ends_after_a_kill_can_be_undone(workspace, clock, monkeypatch):
    def die(*_):
        raise Killed

    with (desk := Zendesk(workspace, clock)).server:
        ids = desk.companies("theirs")
        desk.configure()
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr("ukg.connectors.zendesk.writing.ZendeskWriter._await", die)
            desk.ukg("run --accept")
        assert "nothing to restore" in desk.ukg("write-back undo")
        desk.server.work("job0")
        assert desk.values(ids) == desk.rox_ids(ids)
        desk.ukg("write-back undo")
        assert desk.values(ids) == ["theirs"]
