"""A customer with more of everything than its page shows, and a past."""

from datetime import date, timedelta

from small_business import ndjson

HOSTILE = "=1+1<img src=x>"
LAST_DAY = date(2024, 6, 30)
FIRST = ["Ada", "Bram", "Cleo", "Dario", "Edda", "Farid", "Gwen", "Hugo"]
LAST = ["Oakes", "Finch", "Venn", "Moor", "Quist", "Sable", "Thorne"]
PEOPLE = [(first, last) for last in LAST for first in FIRST]
TOWNS = ["Bergen", "Cadiz", "Dundee", "Essen", "Fargo", "Genoa", "Hobart", "Izmir", "Jena", "Kobe", "Lyon", "Malmo"]
# Days before the last, and the user. The first is long before the weeks of the chart.
EVENTS = [(400, 1), (45, 1), (31, 2), (29, 2), (8, 1), (7, 1), (7, 2), (0, 3)]
SETTINGS = """
    sources:
      sf: {type: salesforce, path: sf, record_url: "CRM/{object}/{id}"}
      desk: {type: file, path: desk.csv, entity: company, ids: {sf: account}}
      usage: {type: usage, path: usage}
      billing: {type: file, path: billing.csv, activity: subscription, concerns: {sf: account}}
      calls: {type: file, path: calls.csv, activity: people, concerns: {sf: account}}
    activities:
      people: {attributes: {held: date}}  # named like another list
"""


def table(header, *rows):
    return "\n".join([header, *rows]) + "\n"


def files(crm, city="Leeds", mover="a"):
    days = [LAST_DAY - timedelta(days=number) for number in range(60)]
    traits = {"name": "Halden Robotics", "website": "haldenrobotics.com"}
    return {
        "ukg.yaml": SETTINGS.replace("CRM", crm),
        "sf/Account.csv": table(
            "Id,Name,Website,Phone,BillingCity,ParentId",
            f"a,Halden Robotics,haldenrobotics.com,+44 20 7946 0142,{city},top",
            "a 2/x,Halden Robotics (DO NOT USE),haldenrobotics.com,,,",
            "top,Corvane Holdings,corvane.com,,,",
            "b,Ossery Marine,ossery.com,,,",
            "c,Pellworth,pellworth.com,,,",
            *(f"s{town},{town} Works,{town.lower()}works.com,,,a" for town in TOWNS[:8]),
        ),
        "sf/Contact.csv": table(
            "Id,AccountId,FirstName,LastName,Email,DoNotCall",
            *(
                f"p{number},a,{first},{last},{first}.{last}@haldenrobotics.com,{number == 9}"
                for number, (first, last) in enumerate(PEOPLE)
            ),
            f"mover,{mover},Ines,Quarrie,ines@{'haldenrobotics' if mover == 'a' else 'ossery'}.com,",
        ),
        "sf/Lead.csv": table(
            "Id,FirstName,LastName,Email,Company",
            "known,Tom,Berg,tom@ossery.com,Ossery Marine",
            f"odd,Una,Zeller,una@gmail.com,{HOSTILE}",
            *(f"l{number},{first},{last}son,,Zyx{number}q" for number, (first, last) in enumerate(PEOPLE)),
        ),
        "sf/Case.csv": table(
            "Id,AccountId,ContactId,Subject,Status,IsClosed,CreatedDate,SystemModstamp",
            *(
                f"t{number},a,p9,Fault {number},{'New,false' if number > 56 else 'Closed,true'},{day},{day}"
                for number, day in enumerate(days)
            ),
        ),
        "sf/Opportunity.csv": table(
            "Id,AccountId,Name,StageName,IsClosed,IsWon,Amount,CloseDate",
            "o1,a,Renewal,Proposal,false,false,250000,2024-09-01",
            *(f"o{year},a,Deal of {year},Closed Won,true,true,900,{year}-03-02" for year in range(2010, 2017)),
        ),
        "desk.csv": table(
            "id,name,domain,account",
            *(f"{number},Halden Robotics {town},haldenrobotics.com,a" for number, town in enumerate(TOWNS)),
        ),
        "billing.csv": table(
            "id,account,name,status,amount,interval",
            *(f"b{number},a,Plan {number},active,10,month" for number in range(7)),
        ),
        "calls.csv": table("id,account,held", *(f"c{month},a,2023-0{month}-05" for month in range(1, 10))),
        "usage/events.ndjson": ndjson(
            {"type": "group", "groupId": "w", "userId": "u1", "traits": traits, "timestamp": "2023-01-01T00:00:00Z"},
            *(
                {"type": "track", "event": "Shared", "userId": f"u{user}", "groupId": "w"}
                | {"timestamp": f"{LAST_DAY - timedelta(days=before)}T09:00:00Z"}
                for before, user in EVENTS
            ),
        ),
    }


def build(workspace, crm):
    """Run 2 moves the company and one of its people, and run 3 merges another into it."""
    workspace.run(files(crm))
    workspace.run(files(crm, city="York", mover="b"))
    workspace.merged_id = workspace.rox_id("sf:c")
    workspace.ukg("review same sf:a sf:c")
    return workspace
