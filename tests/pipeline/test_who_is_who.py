"""Each table holds several unrelated stories. Records whose IDs share a first letter are one entity."""

from itertools import groupby

COMPANIES = "sources: {c: {type: file, path: c.csv, entity: company}}"
PEOPLE = "sources: {p: {type: file, path: p.csv, entity: person}}"
CRM_AND_DESK = """
    sources:
      crm: {type: salesforce, path: crm}
      desk: {type: zendesk, path: desk}
      usage: {type: usage, path: usage}
"""


def assert_grouped_by_first_letter(workspace):
    def letter(record):
        return record.partition(":")[2][0]

    records = sorted(workspace.rox_ids(), key=letter)
    assert workspace.groups() == sorted(sorted(group) for _, group in groupby(records, letter))


def test_companies_in_many_spellings(workspace):
    table = """
        id,name,domain,phone,city,country
        a1,Vellacott Marine Systems Inc,vellacott.com,,,
        a2,VMS,https://www.vellacott.com/,,,
        a3,Vellacott,vellacott.com,,,
        b1,Bücher Quendel GmbH,xn--quendel-bcher-4ob.de,,,
        b2,,quendel-bücher.de,,,
        c1,Thistlewood Analytics,,617-555-0134,,
        c2,Thistelwood Analytics LLC,,(617) 555 0134,,
        d1,Dunmarrow Growth Fund II,dunmarrow.com,212-555-0177,New York,US
        e1,Dunmarrow Growth Fund III,dunmarrow.com,212-555-0177,New York,US
        f1,Pellworth Ltd,pellworth.com,,Leeds,UK
        g1,Pellworth GmbH,pellworth.com,,Bonn,Germany
        h1,Eastgate Freight,eastgatefreight.com,,Tulsa,
        i1,Westgate Freight,westgatefreight.com,,Tulsa,
        j1,Lyrecnix,lyrecnix.com,,,
        k1,Lyrernix,lyrernix.com,,,
        l1,Marrowby Foods,marrowby.com,,,
        m1,Marrowby Foods Canada,marrowby.com,,,
        n1,Anchor Partners,,,Boise,
        o1,Anchor Partners,,,Tampa,
        p1,Fern Law,gmail.com,,,
        q1,Moss Dental,gmail.com,,,
    """
    workspace.run({"ukg.yaml": COMPANIES, "c.csv": table})
    assert_grouped_by_first_letter(workspace)
    assert ["c:d1", "c:e1"] not in workspace.questions()
    assert workspace.entity("c:p1")["domain"] is None


def test_people_in_many_spellings(workspace):
    table = """
        id,name,first_name,last_name,email,phone,birth_date
        a1,Katherine Vellacott,,,katherine.vellacott@ossery.com,,
        a2,"Vellacott, Kate",,,kvellacott@ossery.com,,
        b1,,Quendel,Tobias,,415-555-0161,
        b2,Tobias Quendel,,,,+1 415 555 0161,
        c1,Mira Holt,,,mira.holt@ossery.com,,
        d1,Mina Holt,,,mina.holt@ossery.com,,
        e1,Aldous Pike Jr.,,,,303-555-0119,
        f1,Aldous Pike Sr.,,,,303-555-0119,
        g1,Ida Rowntree,,,support@larkfen.com,,
        h1,Tom Garrick,,,support@larkfen.com,,
        i1,Wen Thorne,,,wthorne@larkfen.com,,
        j1,Wen Thorne,,,wthorne@quillmere.com,,
        k1,Philippa Marrowby,,,,,1961-04-02
        k2,Philipa Marrowby,,,,,1961-04-02
        l1,Philippa Marrowby,,,,,1988-11-23
        m1,,美咲,高岡,,090-5555-0123,
        m2,高岡 美咲,,,,090-5555-0123,
        n1,Bram Oakeshott,,,,,
        o1,Bram Oakeshott,,,,,
        p1,,,,lena.fairweather@tarnwick.com,,
        p2,Lena Fairweather,,,lena@tarnwick.com,,
        q1,Robert Tarn,,,rtarn@pellworth.com,,
        q2,,,,rtarn@pellworth.com,,
        q3,Bob Tarn,,,bob.tarn@pellworth.com,,
    """
    workspace.run({"ukg.yaml": PEOPLE, "p.csv": table})
    assert_grouped_by_first_letter(workspace)
    assert ["p:n1", "p:o1"] in workspace.questions()


def test_an_initial_does_not_bridge_two_colleagues(workspace):
    table = """
        id,name,company,phone
        1,Dan Fairlie,Ossery Marine,415-555-0161
        2,Don Fairlie,Ossery Marine,415-555-0161
        3,D. Fairlie,Ossery Marine,415-555-0161
    """
    workspace.run({"ukg.yaml": PEOPLE, "p.csv": table})
    assert workspace.groups() == [["p:1"], ["p:2"], ["p:3"]]
    assert [question for question in workspace.questions() if "p:3" in question] == [["p:1", "p:3"], ["p:2", "p:3"]]


def test_evidence_flows_between_companies_and_their_people(workspace):
    workspace.run(
        {
            "ukg.yaml": CRM_AND_DESK,
            "crm/Account.csv": """
                Id,Name,Website
                a1,Ossery Marine,https://www.linkedin.com
                b1,Larkfen,shopware.example
                c1,Shopware,shopware.example
            """,
            "crm/Contact.csv": """
                Id,AccountId,FirstName,LastName,Email
                p1,a1,Ida,Rowntree,ida@osserymarine.com
                q1,a1,Robert,Garrick,
                r1,b1,Robert,Garrick,rg@larkfen.com
            """,
            "desk/organizations.ndjson": '{"id": "b2", "name": "larkfen.com", "domain_names": ["larkfen.com"]}',
            "usage/accounts.csv": "id,name\na2,",
            "usage/users.csv": """
                id,account_id,name,email
                s1,a2,,tom@osserymarine.com
                q2,a2,Bob Garrick,bobg1971@gmail.com
            """,
        }
    )
    assert_grouped_by_first_letter(workspace)
    assert workspace.entity("crm:b1")["domain"] == "larkfen.com"


def test_an_identifier_proves_nothing_once_five_unlike_records_hold_it(workspace):
    settings = "sources: {c: {type: file, path: c.csv, entity: company, ids: {duns: duns}}}"
    names = ["Alder Works", "Birch Works", "Cedarholm", "Damson Yard", "Elmstead"]
    rows = [f"{number},{name},150483782" for number, name in enumerate(names)]
    workspace.run({"ukg.yaml": settings, "c.csv": "\n".join(["id,name,duns", *rows[:4]])})
    assert len(workspace.groups()) == 1

    said = workspace.run({"c.csv": "\n".join(["id,name,duns", *rows])})
    assert len(workspace.groups()) == 5
    assert "150483782 (held by many unlike records, 5 records)" in said


def test_a_rox_id_that_was_written_back_links_nothing(workspace):
    settings = "sources: {c: {type: file, path: c.csv, entity: company, ids: {rox: rox}}}"
    workspace.run({"ukg.yaml": settings, "c.csv": "id,name,rox\n1,Alder Works,\n2,Birchmoor,"})
    issued = workspace.rox_id("c:1")
    workspace.run({"c.csv": f"id,name,rox\n1,Alder Works,{issued}\n2,Birchmoor,{issued}"})
    assert workspace.groups() == [["c:1"], ["c:2"]]
    workspace.run({"c.csv": f"id,name,rox\n1,Alder Works,{issued.upper()}\n2,Birchmoor,{issued.upper()}"})
    assert workspace.groups() == [["c:1"], ["c:2"]]


def test_a_wrong_link_does_not_pull_in_the_company_that_the_record_resembles(workspace):
    workspace.run(
        {
            "ukg.yaml": CRM_AND_DESK.replace("usage: {type: usage, path: usage}", ""),
            "crm/Account.csv": "Id,Name,Website\na,Halden Robotics,halden.com\nb,Pellucid Labs,pellucid.io",
            "desk/organizations.ndjson": '{"id": 5, "name": "Pellucid Labs", "external_id": "a"}',
        }
    )
    assert workspace.groups() == [["crm:a", "desk:5"], ["crm:b"]]


def test_a_link_between_lookalikes_is_asked(workspace):
    workspace.run(
        {
            "ukg.yaml": CRM_AND_DESK.replace("usage: {type: usage, path: usage}", ""),
            "crm/Account.csv": "Id,Name,Website\na,Eastgate Freight,eastgatefreight.com",
            "crm/Contact.csv": "Id,Name,Email\nc,Dan Holt,dan.holt@ossery.com",
            "desk/organizations.csv": "id,name,domain_names,external_id\n5,Westgate Freight,westgatefreight.com,a",
            "desk/users.csv": "id,name,email,external_id\n6,Don Holt,don.holt@ossery.com,c",
        }
    )
    assert workspace.questions() == [["crm:a", "desk:5"], ["crm:c", "desk:6"]]


def test_hundreds_of_copies_of_one_person_are_one_entity(workspace):
    rows = (f"{number},Ida Rowntree,ida@ossery.com" for number in range(300))
    workspace.run({"ukg.yaml": PEOPLE, "p.csv": "\n".join(["id,name,email", *rows])})
    assert len(workspace.groups()) == 1


def test_a_type_of_the_users_own_is_matched_by_the_kinds_of_its_attributes(workspace):
    settings = """
        sources: {v: {type: file, path: v.csv, entity: venue}}
        entities:
          venue: {attributes: {called: company_name, line: phone, town: text}}
    """
    table = """
        id,called,line,town
        a1,Thistlewood Hall,617-555-0134,Salem
        a2,Thistelwood Hall,6175550134,Salem
        b1,Marrowby Arms,617-555-0188,Salem
        c1,Studio 54,,Salem
        d1,Studio 55,,Salem
    """
    workspace.run({"ukg.yaml": settings, "v.csv": table})
    assert_grouped_by_first_letter(workspace)
