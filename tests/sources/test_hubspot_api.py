import pytest
from inspection import holders
from sources.fake_hubspot import DAY, FakeHubSpot, error
from sources.loopback import Reply, cut
from sources.puller import content
from ukg.connectors.hubspot import reading


@pytest.fixture
def hubspot(clock, puller, monkeypatch):
    monkeypatch.setattr(reading, "BATCH", 103)  # so that two of the imitation's pages make one
    with FakeHubSpot(clock) as server:
        puller.configure(type="hubspot", url=server.url).write({".env": f"CRM_TOKEN={server.secret}\n"})
        yield server


def firms(hubspot, count):
    return [hubspot.insert("companies", name=f"Firm {number}") for number in range(count)]


def test_a_first_load(hubspot, puller):
    hubspot.owners = [{"id": "5", "firstName": "Sam", "lastName": "Ito", "archived": True}]
    parent, *others = firms(hubspot, 5)
    values = {"domain": "larkfen.com", "hs_additional_domains": "larkfen.de;larkfen.fr", "hubspot_owner_id": "5"}
    larkfen = hubspot.insert("companies", name="Larkfen", hs_parent_company_id=parent, **values)
    emails = {"email": "ida@larkfen.com", "hs_additional_emails": "o'r@gmail.com;ida@larkfen.de"}
    ida = hubspot.insert("contacts", firstname="Ida", hs_email_optout="true", **emails)
    deal = hubspot.insert("deals", dealname="Renewal", amount="1200.500", dealstage="701", hubspot_owner_id="6")
    won = hubspot.insert("deals", amount="7", deal_currency_code="EUR", hs_is_closed="true", hs_is_closed_won="true")
    tickets = [hubspot.insert("tickets", subject="Help", hs_pipeline_stage=stage) for stage in "14"]
    for object, id in ("contacts", ida), ("deals", deal):
        for company in (*others, larkfen):  # the primary one is on the second page
            hubspot.associate(object, id, "companies", company, primary=company == larkfen)
    hubspot.associate("tickets", tickets[0], "companies", larkfen)
    hubspot.associate("tickets", tickets[0], "contacts", ida)
    hubspot.archive("companies", hubspot.insert("companies", name="Gone"))

    records, activities = puller.pull().records, puller.activities
    assert len(records) == 7 and "https://app.hub.example/contacts/4040/record/{object}/{id}" in puller.notes
    domains = ["larkfen.com", "larkfen.de", "larkfen.fr"]
    assert records[larkfen] == {"name": "Larkfen", "domain": domains, "parent_id": parent, "owner": "Sam Ito"}
    assert records[ida]["email"] == ["ida@larkfen.com", "o'r@gmail.com", "ida@larkfen.de"]
    assert records[ida]["opt_out"] == "true"
    assert records[ida]["employer_ids"][0] == larkfen and len(records[ida]["employer_ids"]) == 5
    shown = ("status", "is_open", "amount", "currency", "company_id", "opportunity:is_won", "opportunity:owner")
    assert [activities[deal][name] for name in shown] == ["Paper Process", True, 1200.5, "USD", larkfen, None, "6"]
    assert [activities[won][name] for name in shown] == [None, False, 7, "EUR", None, True, None]
    found = [[activities[id][name] for name in ("status", "is_open", "company_id", "person_id")] for id in tickets]
    assert found == [["With Tier 2", True, larkfen, ida], ["Done", False, None, None]]


@pytest.mark.parametrize(("zone", "day"), [("US/Pacific", "2026-03-31"), ("Mars/Tharsis", "2026-04-01")])
def test_a_deal_closes_on_the_day_that_its_account_sees(hubspot, puller, zone, day):
    hubspot.zone = zone
    firms(hubspot, 1)
    days = {"2026-04-01T00:30:12.345Z": day, "2026-04-01T00:00:00Z": "2026-04-01", None: "None"}
    deals = {hubspot.insert("deals", closedate=time): day for time, day in days.items()}
    assert {id: str(row["opportunity:close_date"]) for id, row in puller.pull().activities.items()} == deals


def test_tickets_are_read_without_the_scope_for_their_pipelines(hubspot, puller):
    firms(hubspot, 1)
    id = hubspot.insert("tickets", hs_pipeline_stage="4", closed_date="2026-03-02T09:15:00Z")
    hubspot.forbidden = {"pipelines"}
    assert puller.pull().activities[id]["is_open"] is False and "pipelines of tickets" in puller.notes


def test_changes_end_as_a_first_load_would(hubspot, puller, clock):
    companies, ida = firms(hubspot, 30), hubspot.insert("contacts", firstname="Ida")
    deals = [hubspot.insert("deals", dealname="Pilot", amount="5") for _ in range(3)]
    clock.time += 3600
    puller.pull()
    clock.time += 3600
    hubspot.search_limit = 6
    for id in companies[:20]:
        hubspot.update("companies", id, city="Leeds")
    hubspot.update("contacts", ida, lastname="Rowntree")
    hubspot.archive("companies", companies[25])
    hubspot.merge("deals", *deals[:2])
    hubspot.calls.clear()
    puller.pull()
    assert not [call for call in hubspot.calls if call.method == "GET" and "name" in call.query.get("properties", "")]
    assert not hubspot.throttled and len(puller.activities) == 2
    assert puller.records[ida]["last_name"] == "Rowntree" and companies[25] not in puller.records
    version = puller.version
    assert puller.pull().version == version and not puller.notes
    assert content(puller.extract) == content(puller.afresh())


def test_a_change_that_the_search_shows_late_is_not_lost(hubspot, puller, clock):
    (id,) = firms(hubspot, 1)
    puller.pull()
    clock.time += 3600
    hubspot.search_lag = 120
    hubspot.update("companies", id, name="Larkfen")
    clock.time += 60
    assert puller.pull().records[id]["name"] == "Firm 0"
    clock.time += 3600
    assert puller.pull().records[id]["name"] == "Larkfen"


def test_what_moves_no_timestamp_is_found_within_a_day(hubspot, puller, clock):
    (company,), ida, bo = firms(hubspot, 1), *(hubspot.insert("contacts", firstname=name) for name in ("Ida", "Bo"))
    puller.pull()
    hubspot.associate("contacts", ida, "companies", company)
    hubspot.purge("contacts", bo)
    clock.time += DAY
    assert puller.pull().records[ida]["employer_ids"] == company and bo not in puller.records


def test_a_merge_keeps_the_rox_id_and_what_hung_on_the_loser(hubspot, puller, clock):
    workspace, pairs = puller.workspace, {}
    for keeps_id, names in (False, ("Larkfen", "Ossery")), (True, ("Penwick", "Halden")):
        pairs[keeps_id] = [hubspot.insert("companies", name=name) for name in names]
        for object, values in ("contacts", {"firstname": names[0]}), ("deals", {"amount": "5", "dealstage": "701"}):
            hubspot.associate(object, hubspot.insert(object, **values), "companies", pairs[keeps_id][1], primary=True)
    clock.time += 3600
    workspace.run()
    before = workspace.rox_ids()
    survivors = {hubspot.merge("companies", *pair, keeps_id): pair for keeps_id, pair in pairs.items()}
    workspace.run()
    employers = [row["to_id"] for row in workspace.sql("from relationships where type = 'WORKS_AT'")]
    assert len(workspace.sql("from company")) == 2
    for survivor, pair in survivors.items():
        company = workspace.entity(f"crm:{survivor}")
        assert company["rox_id"] in [before[f"crm:{id}"] for id in pair]
        assert company["open_pipeline"] == 5 and company["rox_id"] in employers


def test_properties_of_ones_own(hubspot, puller):
    objects = {"companies": {"fields": {"tier": "type"}, "ids": {"duns": "properties.duns", "lei": "lie"}}}
    settings = {"entities": {"company": {"attributes": {"tier": "text"}}}}
    puller.configure(None, settings, type="hubspot", url=hubspot.url, objects=objects, exclude={"stage": "junk"})
    kept = hubspot.insert("companies", type="Gold", duns="081466849")
    hubspot.insert("companies", stage="Junk")
    assert puller.pull().records == {kept: {"tier": "Gold", "id:duns": "081466849"}}
    assert "no property `lie`" in puller.notes
    hubspot.clock.time += 3600
    assert "left out nothing" not in puller.pull().pull().notes


def test_passing_faults_and_limits_are_waited_out(hubspot, puller):
    firms(hubspot, 20)
    hubspot.insert("contacts", firstname="Ida")
    hubspot.calls_in_ten_seconds = 5
    partial = Reply({"results": [], "errors": [{"category": "INTERNAL_ERROR"}]}, 207)
    hubspot.on("/associations", partial)
    for fault in error(423, "LOCKED", ""), error(477, "MIGRATION", ""), Reply(b"", 502), cut:
        hubspot.on("/objects", fault)
    assert len(puller.pull().records) == 21 and hubspot.throttled and hubspot.count("/associations") >= 2


def test_the_daily_limit_stops_a_load_that_then_goes_on(hubspot, puller, clock):
    ids = firms(hubspot, 20)
    hubspot.calls_a_day = 6
    assert "calls for the day" in puller.refused() and hubspot.throttled == 1
    hubspot.calls_a_day = 1000
    hubspot.calls.clear()
    hubspot.update("companies", ids[0], name="Larkfen")
    clock.time += 7200
    assert list(puller.pull().records) == ids and hubspot.count("2026-09/companies") == 3
    assert puller.pull().records[ids[0]]["name"] == "Larkfen"


def test_refusals(hubspot, puller):
    firms(hubspot, 1)
    hubspot.insert("deals", dealname="Pilot")
    hubspot.forbidden = {"tickets", "owners"}
    assert "no scope to read tickets" in puller.pull().notes
    hubspot.forbidden = {"deals"}
    assert "--allow-drop crm" in puller.refused()
    assert not puller.pull(allow_drop={"crm"}).activities
    hubspot.portal = 5050
    assert "--confirm-org crm" in puller.refused()
    assert "CRM_ credentials" in puller.refused({".env": "CRM_TOKEN=wrong"})
    assert "Copy it again" in puller.refused({".env": "CRM_TOKEN=pat…"})
    assert hubspot.secret.encode() not in puller.stored_bytes()


def test_an_erased_contact_stays_out_of_extracts_and_waiting_pages(hubspot, puller):
    maria = hubspot.insert("contacts", firstname="Maria", lastname="Okafor", email="maria@larkfen.com")
    bo = hubspot.insert("contacts", firstname="Bo", lastname="Tarn", email="bo@ossery.com")
    hubspot.associate("tickets", hubspot.insert("tickets", subject="Maria Okafor's login"), "contacts", maria)
    puller.workspace.run()
    puller.workspace.ukg(f"erase crm:{maria} --yes")
    assert holders(puller.project.state, "okafor", "maria") == []
    hubspot.merge("contacts", hubspot.insert("contacts", lastname="Okafor", email="mo@gmail.com"), maria)
    hubspot.update("contacts", bo, hs_additional_emails="maria@larkfen.com;bo@gmail.com")
    hubspot.on("/pipelines", Reply(b"", 500), times=6)
    puller.refused()
    assert list(puller.project.state.glob("extracts/crm/loading/contacts.*"))
    assert holders(puller.project.state, "okafor", "maria") == []
    assert {id: row["email"] for id, row in puller.pull().records.items()} == {bo: ["bo@ossery.com", "bo@gmail.com"]}
    assert [(row["name"], row["person_id"]) for row in puller.activities.values()] == [("[erased]", None)]
