"""Activities with attributes, declared roll-ups and families."""

from datetime import date, datetime, timedelta

from ukg.system.clock import now

SETTINGS = """
    currency: USD
    rates: {EUR: 2}
    sources:
      sf: {type: salesforce, path: sf, objects: {Task: {activity: call, fields: {minutes: Minutes}}}}
      invoices:
        type: file
        path: invoices.csv
        activity: invoice
        concerns: {sf: account, domain: site, name: customer}
        raised_by: {email: payer}
      plans: {type: file, path: plans.csv, activity: subscription, concerns: {sf: account}}
    activities:
      invoice: {attributes: {issued: date, amount: number, is_disputed: flag, lines: number}}
      call: {attributes: {minutes: number}}
    entities:
      company:
        roll_ups:
          billed: {sum: invoice.amount}
          recent: {count: invoice, within: 30d}
          disputes: {count: invoice, where: {is_disputed: true}}
          first_invoice: {min: invoice.issued}
          mean_lines: {mean: invoice.lines}
          talked: {sum: call.minutes}
          lost: {count: opportunity, where: {is_won: false}}
          typo: {count: opportunity, where: {status: Wonn}}
      person:
        roll_ups: {paid: {count: invoice}}
"""
ACCOUNTS = """
    Id,Name,Website,ParentId,MasterRecordId
    a,Halden Group,halden.com,,
    b,Tarnwick Labs,tarnwick.com,a,
    c,Ossery Marine,ossery.com,,
    d,Anchor Partners,anchorpartners.com,e,
    e,Anchor Partners,anchorlaw.co.uk,d,
    f,Fernhill Ltd,,,
"""


def files():
    today = now().date()
    return {
        "ukg.yaml": SETTINGS,
        "sf/Account.csv": ACCOUNTS,
        "sf/Contact.csv": "Id,AccountId,LastName,Email\nk,a,Roe,ida@halden.com\n",
        "sf/Opportunity.csv": """
            Id,AccountId,StageName,Amount,CloseDate,CreatedDate,OwnerId
            o1,a,Closed Won,10,2026-03-01,2026-01-02T03:04:05Z,ann
            o2,a,Closed Lost,TBD,someday,,
            o3,c,Proposal,50k,,,
        """,
        "sf/Task.csv": "Id,AccountId,WhoId,Subject,Minutes\nt1,b,k,Intro,4.125\nt2,b,,Demo,20\n",
        "invoices.csv": f"""
            id,account,site,customer,payer,amount,issued,is_disputed,lines
            1,a,,,IDA@halden.com,"$1,200.50",{today - timedelta(days=29)},yes,1
            2,,https://www.tarnwick.com,,,€100,2020-02-03,no,several
            3,,,"Halden Group, Inc.",,10,{today - timedelta(days=30)},,2
            4,,,Anchor Partners,,7,,,
            5,c,,,,£5,,,
            6,f,,,,3,2021-01-01,,
        """,
        "plans.csv": """
            id,account,status,amount,interval,interval_count
            1,a,active,100,month,
            2,a,active,50,month,6
            3,a,canceled,900,year,
            4,b,active,10,year,
            5,c,active,10,,
        """,
    }


def figures(workspace, record, *names):
    row = workspace.entity(record)
    return [row[name] for name in names]


def test_activities_are_read_attached_and_added_up(workspace, connect):
    said = workspace.run(files())
    names = "billed", "billed_currency", "recent", "disputes", "mean_lines", "talked", "recurring_revenue"
    assert figures(workspace, "sf:a", *names) == [1210.5, "USD", 1, 1, 1.5, 0, 1300]
    assert figures(workspace, "sf:b", *names) == [200, "USD", 0, 0, None, 24.125, 10]
    assert figures(workspace, "sf:c", *names, "open_pipeline") == [None, None, None, 0, None, 0, None, None]
    assert figures(workspace, "sf:a", "lost") + figures(workspace, "sf:c", "lost") == [1, 0]
    assert workspace.entity("sf:k", "person")["paid"] == 1
    assert workspace.sql(
        "select is_won, close_date, created_at, owner, amount from opportunity order by source_id"
    ) == [
        {
            "is_won": True,
            "close_date": date(2026, 3, 1),
            "created_at": datetime(2026, 1, 2, 3, 4, 5),
            "owner": "ann",
            "amount": 10,
        },
        {"is_won": False, "close_date": None, "created_at": None, "owner": None, "amount": None},
        dict.fromkeys(["is_won", "close_date", "created_at", "owner", "amount"]),
    ]
    for note in (
        "2 of the values of `amount` cannot be read as a number",
        "1 of the values of `close_date` cannot be read as a date",
        "The first is `several`",
        "`concerns` finds no single company for 1 of its rows, such as 4",
        "no opportunity has `Wonn` as its status",
        "The roll-up billed is blank for 1",
        "Parent companies form 1 cycle",
    ):
        assert note in " ".join(said.split())

    families = {row["rox_id"]: row for row in workspace.sql("from families")}
    halden = families.pop(workspace.rox_id("sf:a"))
    assert [halden[name] for name in ("companies", "billed", "first_invoice", "recurring_revenue")] == [
        2,
        1410.5,
        date(2020, 2, 3),
        1310,
    ]
    assert set(families) == {workspace.entity(record)["ultimate_parent"] for record in ("sf:d", "sf:e")}
    assert workspace.entity("sf:c")["ultimate_parent"] == workspace.rox_id("sf:c")
    page = connect(workspace).get(f"/entities/{workspace.rox_id('sf:b')}").text
    assert "2 companies</a>, headed by" in page and "1,410 USD" in page
    described = connect(workspace).get(f"/api/entities/{workspace.rox_id('sf:b')}").json()
    assert described["family"]["roll_ups"]["billed"] == 1410.5
    assert {"minutes": 20} in [each["attributes"] for each in described["activities"]]


def test_a_period_moves_with_the_day_and_a_reference_with_a_merge(workspace, monkeypatch):
    workspace.run(files())
    assert "Nothing has changed" in workspace.run()
    monkeypatch.setattr("ukg.pipeline.delta.activities.now", lambda: now() + timedelta(days=1))
    workspace.run()
    assert figures(workspace, "sf:a", "recent") == [0]
    workspace.run({"sf/Account.csv": ACCOUNTS.replace("Fernhill Ltd,,,", "Fernhill Ltd,,,b")})
    assert figures(workspace, "sf:b", "billed") == [203]


def test_each_type_is_a_label_in_neo4j(workspace, neo4j):
    neo4j.attach(workspace).run(files())
    [row] = neo4j.query(
        "MATCH (:Person)<-[:RAISED_BY]-(invoice:Invoice)-[:CONCERNS]->(company:Company) "
        "RETURN invoice.is_disputed AS disputed, invoice.issued AS issued, company.billed AS billed"
    )
    assert (row["disputed"], row["issued"].to_native(), row["billed"]) == (
        True,
        now().date() - timedelta(days=29),
        1210.5,
    )
    assert neo4j.values("MATCH (call:Call) RETURN count(call)") == [2]
