from collections.abc import Iterator

import polars as pl

from ukg.model.frames import PAIR, hashed, hashes_of, left_join, on_distinct, pairs_within
from ukg.model.kinds import without_junk
from ukg.model.kinds.company_name import parse, series_number, without_fillers, without_template
from ukg.model.kinds.domain import brand, site
from ukg.model.tables import Tables
from ukg.model.words import fold, word_list
from ukg.pipeline.link import domain_hash, is_unusable_domain
from ukg.settings import Settings

from ..address import address_counts, address_frequencies, address_profile, describe_addresses
from ..candidates import Strength, keyed, keyed_each, trigram_keys, typo_keys
from ..comparison import both, differ, equal, larger, left, on_rows, right
from ..custom import CustomStrategy
from ..measures import edits, hash_of, overlap, usable, with_identifier, with_values
from ..model import Model, column_of, counted, tally, trigram_weights
from .evidence import COMPARISONS, DOUBTED
from .names import Names, branches, relate
from .people import spells

IMAGINED_NAMES = 100
TEMPLATE_DOMAINS = 4  # a name that stands beside so many domains, and spells none, is a product's default
RARE_WORD = 6  # a word in no more names than this is a key


class CompanyStrategy(CustomStrategy):
    related_label = "they might be two companies of one group"
    doubted = DOUBTED
    raw_attributes = ("domain",)
    splitting = pl.coalesce("letters", "brand"), pl.coalesce(hashed(pl.col("city"), "city"), "domain")
    identity = pl.coalesce("name", "domain")

    def __init__(self, settings: Settings, entity_type: str) -> None:
        super().__init__(settings, entity_type)
        self.comparisons = [*COMPARISONS, *self.comparisons]

    def profiles(self, tables: Tables, rows: pl.DataFrame) -> pl.DataFrame:
        records = rows.select("record")
        # Help desks name an organization after its domain, which says nothing more.
        rows = rows.with_columns(pl.when(pl.col("name").ne_missing(pl.col("domain"))).then("name"))
        rows = rows.with_columns(name=without_template(without_junk(rows["name"])))
        profiles = (
            super()
            .profiles(tables, rows)
            .with_columns(
                *on_distinct(rows["name"], _name_profile),
                *address_profile(rows),
                hash_of(rows, "industry", "text"),
                site=hashes_of(site(rows["raw_domain"], rows["domain"]), "site"),
            )
        )
        for attribute in ("phone", "email"):
            profiles = with_identifier(profiles, rows, attribute, tables, self.settings, "company")
        staff = (
            tables.rows("state.staff", records).group_by("record").agg(staff="person", people=pl.len().cast(pl.Int32))
        )
        profiles = self._with_domains(profiles, tables, records).drop("phone_text", "email_text")
        return left_join(profiles, staff).with_columns(pl.col("people").fill_null(0))

    def _with_domains(self, profiles: pl.DataFrame, tables: Tables, records: pl.DataFrame) -> pl.DataFrame:
        held = tables.rows("state.company_domains", records)
        guests = held.filter(standing="low_fidelity").group_by("record").agg(guests=domain_hash(pl.col("domain")))
        held = held.filter(pl.col("standing") != "low_fidelity", ~is_unusable_domain(held["domain"], self.settings))
        held = held.select("record", "standing", text="domain", value=domain_hash(pl.col("domain")))
        held = left_join(usable(tables, held), profiles.select("record", "words"))
        held = held.with_columns(brand=on_distinct(held["text"], brand))
        suffix = pl.col("text").str.extract(r"\.[^./]+$", 0).str.slice(1)
        held = held.with_columns(
            is_odd=pl.col("words").is_not_null() & ~spells(held["words"], held["brand"]),
            is_lent=pl.col("standing") == "lent",
            is_national=(suffix.str.len_chars() == 2) & ~suffix.is_in(word_list("general_suffixes")),
        )
        profiles = with_values(profiles, "domain", held, "is_odd", "is_lent")
        main = held.select(
            "record", "brand", "is_national", domain="value", domain_is_odd="is_odd", domain_is_lent="is_lent"
        )
        return left_join(profiles.join(main, on=["record", "domain"], how="left"), guests)

    def frequencies(self, profiles: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        yield from super().frequencies(profiles)
        yield from address_frequencies(profiles, self.identity)
        yield tally("word", column_of(profiles, "words").unique().str.split(" ").explode(), fewest=2)
        # Namesakes show where one name has several domains that it spells, or several cities in one source.
        domains = profiles.filter(~pl.col("domain_is_odd")).select("name", rank=pl.lit(None), home="domain")
        cities = profiles.select("name", "rank", home=hashed(pl.col("city"), "city"))
        places = pl.concat([domains, cities], how="vertical_relaxed").drop_nulls(["name", "home"]).unique()
        homes = places.group_by("name", "rank").len().group_by("name").agg(pl.col("len").max()).collect()
        yield counted("homes of a name", homes.filter(pl.col("len") > 1))
        named = profiles.select("name", "domain", "domain_is_odd", start=pl.col("letters").str.head(4)).drop_nulls()
        yield tally("domains of a name", named.unique(["name", "domain"]).collect()["name"])
        yield tally(
            "other domains of a name", named.filter("domain_is_odd").unique(["name", "domain"]).collect()["name"]
        )
        yield tally("domains of a brand", profiles.select("brand", "domain").unique().collect()["brand"])
        # An agency's or a provider's domain turns up in the accounts of companies that have another, or another name.
        visits = profiles.select(domain="guests", host=pl.coalesce("domain", "name")).drop_nulls().explode("domain")
        odd = named.filter("domain_is_odd").select("domain", host=hashed(pl.col("start"), "start"))
        yield tally("strangers on a domain", pl.concat([visits, odd]).unique().collect()["domain"], fewest=2)
        streets = profiles.select("domain", "rank", home=pl.coalesce("site", hashed(pl.col("street"), "street")))
        premises = streets.drop_nulls().unique().group_by("domain", "rank").len().filter(pl.col("len") > 1)
        yield counted("premises on a domain", premises.group_by("domain").agg(pl.col("len").max()).collect())
        # A source seldom holds one company twice, so its several names on a domain show a group.
        kin = profiles.select("domain", "rank", "letters").drop_nulls().unique().group_by("domain", "rank").len()
        yield counted(
            "names on a domain", kin.filter(pl.col("len") > 1).group_by("domain").agg(pl.col("len").max()).collect()
        )
        by_length = homes.join(profiles.filter("is_one_word").select("name").collect(), on="name", how="semi")
        for label, rows in (("one word", by_length), ("more words", homes.join(by_length, on="name", how="anti"))):
            yield counted(
                label, pl.DataFrame({"value": ["all", "repeated"], "count": [len(rows), (rows["len"] > 1).sum()]})
            )
        yield trigram_weights("name", column_of(profiles, "words"))
        yield trigram_weights("domain", column_of(profiles, "brand"))

    def counts(self, profiles: pl.DataFrame, model: Model) -> pl.DataFrame:
        rarity = on_distinct(profiles["words"], lambda names: _rarity(names, model))
        homes = model.counts("homes of a name", profiles["name"])
        namesakes = (
            0.001
            + pl.when("is_one_word")
            .then(_unseen_namesakes(model, "one word"))
            .otherwise(_unseen_namesakes(model, "more words"))
            + pl.lit(rarity["by_words"])
            + 0.3 * (pl.lit(homes) - 1)
            + 0.2 * (pl.lit(model.counts("domains of a name", profiles["name"])) - 2).clip(0)
            + pl.when(pl.col("name_length") <= 2).then(0.05).otherwise(0)
        )
        return profiles.select(
            *super().counts(profiles, model),
            *address_counts(profiles, model),
            *rarity.drop("by_words"),
            homes=homes,
            is_template=model.counts("other domains of a name", profiles["name"]) >= TEMPLATE_DOMAINS,
            premises=model.counts("premises on a domain", profiles["domain"]),
            brand_domains=model.counts("domains of a brand", profiles["brand"]),
            kin=model.counts("names on a domain", profiles["domain"]),
            strangers_on_domain=model.counts("strangers on a domain", profiles["domain"]),
            namesakes=namesakes.cast(pl.Float32),
        )

    def keys(self, profiles: pl.DataFrame, model: Model) -> Iterator[pl.DataFrame]:
        yield from super().keys(profiles, model)
        yield keyed_each(profiles, "domain", Strength.STRONG)
        yield keyed_each(profiles, "phone")
        yield keyed_each(profiles, "email")
        yield keyed(profiles.select("record", "staff").drop_nulls().explode("staff"), "person", "staff")
        # One space of keys, so that a name meets the domain that spells it.
        yield keyed(profiles, "name", "letters")
        yield keyed(profiles, "name", "brand")
        yield keyed(profiles, "name", "aside")
        chains = profiles.filter(pl.col("homes") > 1)
        yield keyed(chains, "name", pl.col("letters") + pl.col("city").str.replace_all(" ", "", literal=True))
        yield keyed(profiles, "name in any order", "all_words")
        yield keyed(profiles, "name and domain", "name", "domain", strength=Strength.STRONG)
        yield keyed(profiles, "name and city", pl.col("letters").str.head(6), "city", strength=Strength.LOOSE)
        yield keyed(profiles, "street", pl.col("street").str.head(10), pl.col("letters").str.head(2))
        yield keyed(profiles.filter(pl.col("word_count") <= RARE_WORD), "word", "rarest_word")
        yield keyed(profiles.filter(pl.col("first_word_count") <= RARE_WORD), "word", "first_word")
        nameless = profiles.filter(pl.col("name").is_null())
        yield keyed(nameless, "word", hashed(pl.col("brand"), "word"))
        common = profiles.filter(pl.col("first_word_count") > RARE_WORD)
        yield keyed(common, "first words", pl.col("letters").str.head(8), strength=Strength.LOOSE)
        spelled = profiles.select("record", text=pl.coalesce("letters", "brand")).drop_nulls()
        yield from typo_keys(spelled, "name", "text")
        yield from typo_keys(profiles.filter(pl.col("domain_is_odd")), "name", "brand")
        yield trigram_keys(profiles, "words", model.tfidf("name"))

    def describe(self, pairs: pl.DataFrame, model: Model) -> pl.DataFrame:
        pairs = describe_addresses(super().describe(pairs, model)).with_columns(
            *_names(pairs, model),
            same_domain=overlap(pairs, "domain"),
            same_phone=overlap(pairs, "phone"),
            same_email=overlap(pairs, "email"),
            shared_people=_shared_people(pairs),
        )
        apart = differ("domain") & ~pl.col("same_domain")
        is_near = apart & (pl.col("names").fill_null(0) <= Names.SIMILAR)
        return pairs.with_columns(
            domain_typo=(edits(pairs, "domain_text", apart) == 1)
            & ~equal("brand")
            # The same typo in the name and in the domain is no typo.
            & ~pl.col("names").is_in([Names.TYPO, Names.SIMILAR]).fill_null(False)
            & (left("brand").str.len_chars() >= pl.when(equal("name")).then(4).otherwise(7)),
            same_brand=equal("brand"),
            abroad=left("is_national") | right("is_national"),
            domain_cosine=on_rows(pairs, is_near, ["left_brand", "right_brand"], model.tfidf("domain").cosine),
        )


def _unseen_namesakes(model: Model, length: str) -> float:
    """For each name; the more that are seen to be repeated, the more are repeated unseen."""
    seen, repeated = model.counts(length, pl.Series(["all", "repeated"]))
    return float((0.3 * repeated + 0.03 * IMAGINED_NAMES) / (seen + IMAGINED_NAMES))


def _name_profile(names: pl.Series) -> pl.DataFrame:
    parsed = parse(names)
    letters = pl.col("words").str.replace_all(" ", "", literal=True)
    words = without_fillers(parsed["words"])
    return parsed.select(
        name=hashed(letters, "company name"),
        name_length=letters.str.len_bytes().cast(pl.Float32),
        words=words,
        letters=words.str.replace_all(" ", "", literal=True),
        written=fold(names).str.replace_all(" ", "", literal=True),
        is_latin=~words.str.contains(r"^[^a-z0-9]"),
        is_one_word=~pl.col("words").str.contains(" ", literal=True),
        is_branch=branches(parsed["words"]) != "",
        series=series_number(parsed["words"]).fill_null(parsed["aside"].str.extract(r"^\D+ (\d\d?)$")),
        legal_form=hashed(pl.col("legal_form"), "legal form"),
        aside=pl.col("aside").str.replace_all(" ", "", literal=True),
    )


def _rarity(names: pl.Series, model: Model) -> pl.DataFrame:
    """How many names share each name's words, and how many others could be expected to have them all."""
    words = names.str.split(" ").to_frame("word").with_row_index().explode("word")
    count = pl.col("count")
    by_words = ((count - 1) / model.population).product() * model.population
    return (
        words.with_columns(count=model.counts("word", words["word"]), word=hashed(pl.col("word"), "word"))
        .group_by("index", maintain_order=True)
        .agg(
            word_count=count.min(),
            all_words=pl.col("word").bitwise_xor(),
            rarest_word=pl.col("word").get(count.arg_min()),
            first_word=pl.col("word").first(),
            first_word_count=count.first(),
            by_words=by_words,
            length=pl.len(),
        )
        # Few of the names that hold a word are that word alone.
        .with_columns(by_words=pl.col("by_words") * pl.when(pl.col("length") == 1).then(0.005).otherwise(0.25))
        .drop("index", "length")
    )


def _names(pairs: pl.DataFrame, model: Model) -> list[pl.Series]:
    """`names` (a `Names` value, or null where they cannot be compared) and `sharers`."""
    unequal = differ("name") & equal("is_latin")
    related = on_rows(pairs, unequal, ["left_words", "right_words"], lambda one, other: relate(one, other, model))
    relation, sharers = related.struct.unnest()
    letters = [left("letters"), right("letters")]
    by_aside = (left("aside") == letters[1]) | (right("aside") == letters[0])
    # With no name, a domain that spells the other's name is the next best thing.
    by_brand = ~both("name") & ~both("domain") & (pl.coalesce(letters) == pl.coalesce(left("brand"), right("brand")))
    first_word = pl.coalesce(left("words"), right("words")).str.extract(r"^\S+", 0)
    by_first_word = ~both("name") & ~both("domain") & (first_word == pl.coalesce(left("brand"), right("brand")))
    # A help desk has no address, so a chain's site is known there by its city.
    by_city = pl.any_horizontal(
        letters[1 - own].str.starts_with(letters[own] + side("city").str.replace_all(" ", "", literal=True))
        for own, side in enumerate((left, right))
    )
    has_both = (left("name").is_null() & left("brand").is_not_null()) | (
        right("name").is_null() & right("brand").is_not_null()
    )
    # A near name is another name where each record's own domain spells its own.
    is_confirmed = pl.all_horizontal(
        letters[own].str.contains(brand, literal=True) & ~letters[1 - own].str.contains(brand, literal=True)
        for own, brand in enumerate([left("brand"), right("brand")])
    )
    has_form = left("legal_form").is_not_null() | right("legal_form").is_not_null()
    longer_names = pl.when(pl.coalesce(left("is_one_word"), right("is_one_word"))).then(larger("word_count") - 1)
    names = pairs.select(
        pl.when(equal("name"))
        .then(Names.EQUAL.value)
        .when(pl.lit(edits(pairs, "written", unequal & (both("legal_form") != has_form))) == 1)  # a misspelt legal form
        .then(Names.TYPO.value)
        .when(by_city & ~differ("city"))
        .then(Names.ADDS_CITY.value)
        .when(left("is_template") | right("is_template"))
        .then(None)
        .when(by_aside & (pl.lit(relation) > Names.ABBREVIATED))
        .then(Names.SECOND_NAME.value)
        .when((pl.lit(relation) == Names.TYPO) & is_confirmed)
        .then(Names.SIMILAR.value)
        .when(by_brand & has_both)
        .then(pl.when(longer_names > 0).then(Names.SHORTENED.value).otherwise(Names.BUT_FOR_FILLERS.value))
        .when(by_first_word & has_both)
        .then(Names.SHORTENED.value)
        .otherwise(relation)
        .cast(pl.Int8)
    )
    return [names.to_series().alias("names"), sharers.fill_null(pairs.select(longer_names).to_series())]


def _shared_people(pairs: pl.DataFrame) -> pl.Series:
    """Counted from each person's employers, so that a very large company costs no more than its size."""
    both_staffed = pairs.select(*PAIR, "left_staff", "right_staff").drop_nulls()
    sides = pl.concat(both_staffed.select(record=f"{side}_record", staff=f"{side}_staff") for side in ("left", "right"))
    staff = sides.filter(sides["record"].is_first_distinct()).explode("staff")
    shared = pairs_within(staff, "staff").group_by(PAIR).agg(shared=pl.len())
    return pairs.select(PAIR).join(shared, on=PAIR, how="left", maintain_order="left")["shared"].fill_null(0)
