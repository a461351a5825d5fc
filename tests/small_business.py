"""A project small enough to know by heart, with every kind of node and relationship."""

import json

SETTINGS = """
    sources:
      salesforce: {type: salesforce, path: salesforce}
      zendesk: {type: zendesk, path: zendesk}
      usage: {type: usage, path: usage}
      vendor: {type: file, path: vendor.csv, entity: company, reference: true, ids: {salesforce: account}}
      sites: {type: file, path: sites.csv, entity: delivery_site}
    entities:
      delivery_site:
        attributes: {street: street, postcode: postcode}
        resolvers: {place: [street, postcode]}
        fuzzy: false
"""


def ndjson(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def track(number, day):
    return {
        "type": "track",
        "messageId": f"m{number}",
        "event": "Opened",
        "userId": "u1",
        "context": {"groupId": "g1"},
        "timestamp": f"{day}T10:00:00Z",
    }


ACCOUNTS = """\
Id,Name,Website,Phone,ParentId,BillingPostalCode
A1,Acme Rockets,acmerockets.com,+1 415 867 5301,,94107
A2,Zenith Fuel,zenithfuel.com,,A1,94107
A3,Globex Shipping,globexshipping.com,,,10001
"""
CONTACTS = """\
Id,AccountId,FirstName,LastName,Email,Title
C1,A1,Maria,Okafor,maria@acmerockets.com,Buyer
C2,A3,Hank,Scorpio,hank@globexshipping.com,Director
"""
ORGANIZATIONS = [
    {"id": 1, "name": "Acme Rocket Works", "external_id": "A1", "domain_names": ["acmerockets.com"]},
    {"id": 2, "name": "Initech Software", "domain_names": ["initechsoftware.com"]},
]
USERS = [
    {"id": 11, "name": "Maria Okafor", "email": "maria@acmerockets.com", "organization_id": 1, "role": "end-user"},
    {"id": 12, "name": "Peter Gibbons", "email": "peter@initechsoftware.com", "organization_id": 2, "role": "end-user"},
]
TICKETS = [
    {"id": 21, "subject": "Launch failed", "status": "open", "requester_id": 11, "organization_id": 1},
    {"id": 22, "subject": "Printer jam", "status": "solved", "requester_id": 12, "organization_id": 2},
]
# V1 names Globex's ID but agrees with it on nothing, so it is asked about and joins no entity.
VENDOR = "id,name,domain,account\nV1,Umbrella Pharma,umbrellapharma.com,A3\nV2,Wayne Metals,waynemetals.com,\n"

FILES = {
    "ukg.yaml": SETTINGS,
    "salesforce/Account.csv": ACCOUNTS,
    "salesforce/Contact.csv": CONTACTS,
    "salesforce/Opportunity.csv": (
        "Id,AccountId,Name,StageName,IsClosed,Amount\nO1,A1,Renewal,Proposal,false,5000\n"
        "O2,A3,Pilot,Proposal,false,900\n"
    ),
    "zendesk/organizations.ndjson": ndjson(*ORGANIZATIONS),
    "zendesk/users.ndjson": ndjson(*USERS),
    "zendesk/tickets.ndjson": ndjson(*TICKETS),
    "usage/events.ndjson": ndjson(
        {
            "type": "group",
            "messageId": "g",
            "userId": "u1",
            "groupId": "g1",
            "traits": {"name": "Acme Rockets", "website": "acmerockets.com"},
            "timestamp": "2026-01-01T10:00:00Z",
        },
        {
            "type": "identify",
            "messageId": "i",
            "userId": "u1",
            "traits": {"name": "Maria Okafor", "email": "maria@acmerockets.com"},
            "timestamp": "2026-01-01T10:00:00Z",
        },
        *(track(number, day) for number, day in enumerate(["2026-04-20", "2026-04-21", "2026-04-22", "2026-06-01"])),
    ),
    "vendor.csv": VENDOR,
    "sites.csv": "id,street,postcode\nS1,1 Dock Road,94107\nS2,1 Dock Road,94107\n",
}
