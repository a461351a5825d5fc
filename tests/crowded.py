"""A project with one question of each sort that is hard to show."""

from ukg.store.decisions import open_log

FORMS = ["Inc", "LLC", "Ltd", "GmbH", "BV", "SA"]
# With such thresholds, whatever is not plain is asked about.
FILES = {
    "ukg.yaml": """
        sources:
          crm: {type: file, path: crm.csv, entity: company, ids: {duns: duns}}
          desk: {type: file, path: desk.csv, entity: company, ids: {crm: account}}
          vendor: {type: file, path: vendor.csv, entity: company, reference: true, ids: {duns: duns}}
          folk: {type: file, path: folk.csv, entity: person}
          app: {type: file, path: app.csv, entity: person}
        entities:
          company: {thresholds: {review: 0.05, merge: 0.999}}
          person: {thresholds: {review: 0.01, merge: 0.99}}
    """,
    "crm.csv": """
        id,name,domain,duns
        hub,Tarnwick,,
        old,Ossery Marine,osserymarine.com,
        acc-7,Halden Robotics,haldenrobotics.com,
        acc-8,Larkfen Foods,larkfenfoods.com,
        group,Quillmere,quillmere.com,
    """,
    "desk.csv": """
        id,name,domain,account
        alias,Brightwater Freight,,old
        linked,Birchmoor Foods,birchmoor.com,acc-7
        sum,=SUM(A1),damsonyard.com,acc-8
    """,
    "vendor.csv": "id,name,domain,duns\n"
    + "".join(f"{place},Tarnwick {form},,15048378{place}\n" for place, form in enumerate(FORMS, 1))
    + "freight,Brightwater Freight,,\nbare,,quillmere.com,150483790\nbranch,Quillmere Europe,quillmere.com,150483791\n",
    "folk.csv": "id,name,email\nida,Ida Rowntree,ida.rowntree@gmail.com\nbo,Bo Marlowe,bo@ossery.com\n",
    "app.csv": "id,name,email\nida,,ida.rowntree@larkfen.com\nbo,Bo Marlowe,bo@ossery.com\n",
}


def stored(workspace):
    """The decisions in force, as the log has them before the graph does."""
    with open_log(workspace.project) as log:
        return [(each.verdict, *sorted(map(str, each.records)), each.note) for each in log.select("undone_at is null")]


def heading(page):
    return page.get_by_role("heading", level=1)


def click(page, name):
    """A button that leads to another page."""
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()
