import polars as pl

from ukg.frames import on_distinct
from ukg.words import null_where, word_list

from ._kind import Kind
from .domain import nobodys_domains, registered


def mailbox(addresses: pl.Series) -> pl.Series:
    return addresses.str.splitn("@", 2).struct.field("field_0")


def host(addresses: pl.Series) -> pl.Series:
    return addresses.str.splitn("@", 2).struct.field("field_1")


def clean(values: pl.Series, region: str) -> pl.Series:
    addresses = values.str.to_lowercase()
    decorated = (~addresses.str.contains(r"^[^\s<>,;:\"]+@[^\s<>,;:\"]+$")).arg_true()
    if len(decorated):  # `Ida <ida@halden.com>`, `mailto:ida@halden.com`
        addresses.scatter(decorated, addresses.gather(decorated).str.extract(r'([^\s<>,;:"]+@[^\s<>,;:")]+)'))
    made_up = mailbox(addresses).is_in(word_list("placeholder_mailboxes"))
    return null_where(addresses, made_up | addresses.str.contains(r"^(na@na|no@no|no@email|x@x|a@a)\.\w+$"))


def form(values: pl.Series) -> pl.Series:
    """Without a `+tag`, and without the dots that Gmail ignores."""
    addresses = values.str.replace(r"\+[^@]*@", "@").str.replace("@googlemail.com", "@gmail.com", literal=True)
    gmail = addresses.str.ends_with("@gmail.com").arg_true()
    if len(gmail):
        addresses.scatter(gmail, mailbox(addresses.gather(gmail)).str.replace_all(".", "", literal=True) + "@gmail.com")
    return addresses


def is_role(addresses: pl.Series) -> pl.Series:
    """Whether a mailbox belongs to a job, and so to whoever does it."""
    roles = "|".join(word_list("role_mailboxes"))
    return addresses.str.replace_all(r"[-_.]", "").str.contains(
        rf"^({roles})(team|dept|desk|group|us|uk|eu|emea|apac|{roles})?\d*[+@]"
    )


def work_domain(addresses: pl.Series, own_domains: list[str]) -> pl.Series:
    """The domain of the employer that an address suggests."""

    def of_hosts(hosts: pl.Series) -> pl.Series:
        domains, free = registered(hosts), nobodys_domains().implode()
        return null_where(domains, hosts.is_in(free) | domains.is_in(free) | domains.is_in(own_domains))

    return on_distinct(host(addresses), of_hosts)


KIND = Kind("lower case", clean, form, other_holders=0.005, is_typed=True, is_identifier=True)
