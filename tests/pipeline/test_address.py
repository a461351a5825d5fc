import pytest

PARTS = ("street", "city", "region", "postcode", "country")
AUSTIN = "900 Pecan St,Austin,TX,78701,United States"


def address(workspace, *rows, rules="{}"):
    sources = {
        f"s{number}": f"id,name,domain,{','.join(PARTS)}\n1,Larkfen,larkfen.com,{row}\n"
        for number, row in enumerate(rows)
    }
    settings = "".join(
        f"  {name}: {{type: file, path: {name}.csv, entity: company, ids: {{key: id}}}}\n" for name in sources
    )
    files = {f"{name}.csv": text for name, text in sources.items()}
    workspace.run(files | {"ukg.yaml": f"entities: {{company: {{survivorship: {rules}}}}}\nsources:\n{settings}"})
    return ",".join(workspace.entity("s0:1")[part] or "" for part in PARTS)


@pytest.mark.parametrize(
    ("rows", "survives"),
    [
        ([",London,,,United Kingdom", AUSTIN], ",London,,,United Kingdom"),
        ([",London,,,", "900 Pecan St,,,78701,"], ",London,,,"),
        ([",,,,", AUSTIN], AUSTIN),
        ([",austin,,,US", AUSTIN], "900 Pecan St,austin,TX,78701,US"),
        ([",Austin,MN,,", AUSTIN], ",Austin,MN,,"),
        ([",,,,US", ",Boston,,,USA", AUSTIN], ",Boston,,,US"),
    ],
)
def test_an_address_is_of_one_place(workspace, rows, survives):
    assert address(workspace, *rows) == survives


def test_the_whole_address_follows_a_rule_for_one_part(workspace):
    assert address(workspace, "1 Mill Lane,Leeds,,,UK", AUSTIN, rules="{city: [s1]}") == AUSTIN
    assert {row["rule"] for row in workspace.sql("from lineage where attribute in ('street', 'city')")} == {
        "sources: s1"
    }
