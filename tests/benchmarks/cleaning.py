"""The reading and cleaning that a data engineer would do before exact joins or Splink.

Each reader gives a frame for each entity type: `source`, `id`, cleaned columns, and `link`, which is equal
for records that an external ID ties together.
"""

import polars as pl
from polars import col

FREE_MAIL = ["gmail.com", "outlook.com", "yahoo.com", "hotmail.com", "icloud.com", "aol.com", "proton.me", "gmx.de"]
PLATFORMS = ["google.com", "linkedin.com", "facebook.com", "github.com", "yelp.com", "wixsite.com", "example.com"]
JUNK_NAMES = "|my workspace|test|personal|demo|untitled|default|my team|unknown|n a|none|self|not provided"
JUNK_MAIL = r"^(test|noemail|none|unknown|info|admin|billing|support|sales|office|accounts|it|hello)@"
LEGAL_FORMS = (
    r"( (inc|incorporated|llc|llp|corp|corporation|co|company|ltd|limited|plc|gmbh|ag|kg|sas|sarl|sa|pty|pvt"
    r"|private|bv|nv|kk|jsc))+$"
)


def plain(text):
    letters = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\p{M}.']", "")
    return letters.str.replace_all(r"\W+", " ").str.strip_chars().replace("", None)


def company_name(text):
    name = plain(text).str.replace(LEGAL_FORMS, "").str.strip_prefix("the ")
    return pl.when(~name.is_in(JUNK_NAMES.split("|"))).then(name)


def domain(text):
    host = text.str.to_lowercase().str.extract(r"^(?:https?://)?(?:www\.)?([a-z0-9-]+\.[a-z0-9.-]+)")
    return pl.when(~host.is_in(FREE_MAIL + PLATFORMS)).then(host)


def email(text):
    address = text.str.to_lowercase().str.strip_chars().str.replace(r"\+.*@", "@")
    return pl.when(address.str.contains("@") & ~address.str.contains(JUNK_MAIL)).then(address)


def phone(text):
    digits = text.str.replace(" x.*", "").str.replace_all(r"\D", "").str.tail(9)
    return pl.when(digits.str.len_chars() == 9, ~digits.is_in(["0" * 9, "5" * 9, "234567890"])).then(digits)


def _companies(companies, people):
    """One without a domain borrows the commonest among its people."""
    lent = people.drop_nulls(["employer", "domain"]).group_by("source", "employer", "domain").len()
    lent = lent.sort("len", "domain").unique(["source", "employer"], keep="last")
    lent = lent.select("source", id="employer", lent="domain")
    companies = companies.join(lent, on=["source", "id"], how="left").with_columns(
        company_name(col("name")), phone(col("phone")), domain=pl.coalesce(domain(col("domain")), "lent")
    )
    return companies.with_columns(first_word=col("name").str.extract(r"^(\S+)")).drop("lent")


def _people(people):
    name = plain(col("name").str.replace("^(.*), (.*)$", "$2 $1"))
    return people.with_columns(
        email(col("email")),
        phone(col("phone")),
        name=name,
        first_name=name.str.extract(r"^(\S+)"),
        last_name=name.str.extract(r" (\S+)$"),
        domain=domain(col("email").str.extract("@(.*)")),
    )


def clean(companies, people):
    people = _people(people)
    tables = {"company": _companies(companies, people), "person": people.drop("employer")}
    return {name: table.with_columns(plain(col("^(city|street)$"))) for name, table in tables.items()}


def read_lookup(graph):
    """Any project's records, as ukg read them. The peers gain its parsed dates and its resolved ID links."""
    from ukg.evaluate.thresholds import alone, joined

    lookup = graph.rows("lookup")
    links = graph.query("select left_record, right_record from state.pairs where method <> 'score'")
    linked = joined(alone(lookup), links).filter(pl.len().over("group") > 1)
    rows = lookup.join(linked, on="record", how="left").with_columns(id="source_id", link="group")
    shared = ["source", "id", "record", "link", "name", "phone", "street", "city", "postcode"]
    return clean(
        rows.filter(entity_type="company").select(*shared, "domain", "country"),
        rows.filter(entity_type="person").select(
            *shared, "email", "birth_date", employer=col("employer_ids").list.first()
        ),
    )


def read_sample(folder):
    """The extracts that `ukg.demo.generate` writes."""
    extracts = folder / "extracts"

    def salesforce(name):
        rows = pl.scan_csv(extracts / f"salesforce/{name}.csv", infer_schema=False)
        return rows.filter(col("IsDeleted") == "false").with_columns(source=pl.lit("salesforce"), id="Id")

    def zendesk(name, **schema):
        schema |= {"id": pl.Int64, "name": pl.String, "external_id": pl.String}
        rows = pl.scan_ndjson(extracts / f"zendesk/{name}.ndjson", schema=schema)
        return rows.with_columns(col("id").cast(pl.String), source=pl.lit("zendesk"))

    traits = pl.Struct(dict.fromkeys(["name", "email", "website"], pl.String))
    schema = dict.fromkeys(["type", "userId", "groupId"], pl.String) | {"traits": traits}
    calls = pl.scan_ndjson(extracts / "usage/events.ndjson", schema=schema).filter(col("type") != "track")
    calls = calls.unnest("traits").with_columns(source=pl.lit("usage")).collect().lazy()
    key, own_id, external_id = ("source", "id"), col("Id").str.head(15), col("external_id").str.head(15)

    accounts = salesforce("Account")
    workspace_links = accounts.select(id="Workspace_Id__c", link=own_id).unique("id", keep="first")
    companies = [
        accounts.select(
            *key, link=own_id, name="Name", domain="Website", phone="Phone", city="BillingCity",
            postcode="BillingPostalCode",
        ),
        zendesk("organizations", domain_names=pl.List(pl.String)).select(
            *key, "name", link=external_id, domain=col("domain_names").list.first()
        ),
        calls.filter(type="group").select("source", "name", id="groupId", domain="website")
        .unique("id", keep="last").join(workspace_links, on="id", how="left"),
    ]  # fmt: skip
    name = pl.concat_str("FirstName", "LastName", separator=" ", ignore_nulls=True)
    memberships = calls.filter(type="group").select(id="userId", employer="groupId").unique("id", keep="first")
    people = [
        salesforce("Contact").select(
            *key, link=own_id, name=name, email="Email", phone=pl.coalesce("MobilePhone", "Phone"),
            employer="AccountId",
        ),
        salesforce("Lead").select(
            *key, link=col("ConvertedContactId").str.head(15), name=name, email="Email", phone="Phone"
        ),
        zendesk("users", email=pl.String, phone=pl.String, organization_id=pl.Int64).select(
            *key, "name", "email", "phone", link=external_id, employer=col("organization_id").cast(pl.String)
        ),
        calls.filter(type="identify").select("source", "name", "email", id="userId")
        .unique("id", keep="last").join(memberships, on="id", how="left"),
    ]  # fmt: skip
    return clean(pl.concat(companies, how="diagonal").collect(), pl.concat(people, how="diagonal").collect())
