"""What a run says of its inputs: ignored values, IDs that point at nothing or part records, and blank figures."""

import json
from collections.abc import Iterator

import polars as pl

from ukg.model.frames import PAIR, record_numbers, records_in
from ukg.model.kinds import KINDS
from ukg.model.kinds.domain import nobodys_domains
from ukg.settings import Settings
from ukg.settings.activities import BUILT_IN_ACTIVITIES
from ukg.system.database import identifier

from .context import Run
from .link import MAX_HOLDERS, ids_of, shared_id_value
from .materialise import MONEY, with_worth
from .materialise.roll_ups import adds_to
from .normalise import follow, own_domains
from .revenue_notes import revenue_notes

MOST_FREQUENT = 5
MOST_STAGES = 20


def describe_inputs(run: Run) -> None:
    run.report.ignored = _ignored(run)
    run.graph.set_fact("ignored", json.dumps(run.report.ignored))  # for the overview page
    lookup = run.graph.rows("lookup", columns=["record", "entity_type", "source", "ids"])
    ids, lookup = ids_of(lookup), lookup.drop("ids")
    is_external = pl.col("namespace").is_in(list(run.settings.sources))
    run.report.summary.dangling_links = _dangling(run, lookup, ids.filter(is_external))
    if len(shared := ids.filter(~is_external)):
        for (entity_type,), own in sorted(shared.join(lookup, on="record").group_by("entity_type")):
            run.report.notes += _kept_apart(run, entity_type, own)
    columns = ["source", "activity_type", "status", "is_open", "company_entity", *MONEY]
    activities = run.graph.rows("state.activities", columns=columns)
    run.report.notes += _unclassed(activities.filter(pl.col("activity_type").is_in(_classed_types(run.settings))))
    run.report.notes += _unconverted(activities.filter(adds_to("open_pipeline")), run.settings)
    run.report.notes += revenue_notes(run.graph, run.settings)


def _classed_types(settings: Settings) -> list[str]:
    """The types of activity for which some roll-up asks whether they are open."""
    declared = (roll_up for each in settings.entities.values() for roll_up in each.roll_ups.values())
    return [*BUILT_IN_ACTIVITIES, *(roll_up.activity_type for roll_up in declared if "is_open" in roll_up.where)]


def _unclassed(activities: pl.DataFrame) -> Iterator[str]:
    counts = activities.filter(pl.col("is_open").is_null()).group_by("source", pl.col("status").fill_null("")).len()
    for (source,), stages in counts.sort("source", -pl.col("len").cast(pl.Int64), "status").group_by(
        "source", maintain_order=True
    ):
        named = [f"{json.dumps(stage, ensure_ascii=False)} ({count:,})" for _, stage, count in stages.iter_rows()]
        more = f" and {len(named) - MOST_STAGES:,} more" if len(named) > MOST_STAGES else ""
        yield (
            f"{source}: cannot tell whether these stages are open: {', '.join(named[:MOST_STAGES])}{more}. Their "
            "companies' roll-ups of open ones, such as open_pipeline, are blank. Class them under "
            f"sources.{source} in ukg.yaml, as `stages: {{open: [...], closed: [...]}}`."
        )


def _unconverted(activities: pl.DataFrame, settings: Settings) -> Iterator[str]:
    amounts = with_worth(activities.filter("is_open", pl.col("company_entity").is_not_null()), settings)
    amounts = amounts.filter(pl.col("worth") != 0)
    codes = (
        amounts["worth_currency"].value_counts().sort("count", "worth_currency", descending=[True, False]).to_series()
    )
    if len(codes) <= 1 and not settings.currency:
        return
    target = settings.currency or codes.drop_nulls()[0]
    others = [code for code in codes.drop_nulls() if code != target]
    rates = f"`rates: {{{', '.join(f'{code}: RATE' for code in others)}}}`, one unit's worth in {target}"
    if settings.currency and others:
        blank = amounts.filter(pl.col("worth_currency") != target)["company_entity"].n_unique()
        yield f"open_pipeline is blank for {_companies(blank)} with amounts in {', '.join(others)}. In ukg.yaml, add {rates}."
    elif not settings.currency:
        blank = amounts.filter(pl.col("worth_currency").n_unique().over("company_entity") > 1)[
            "company_entity"
        ].n_unique()
        yield (
            f"Open amounts are in {', '.join(codes.fill_null('no stated currency'))}, so open_pipeline is in each "
            f"company's own currency{f', and blank for {_companies(blank)} with several' * (blank > 0)}. "
            f"In ukg.yaml, set `currency: {target}`{f' and {rates}' * bool(others)}."
        )


def _companies(count: int) -> str:
    return f"{count:,} {'company' if count == 1 else 'companies'}"


def _ignored(run: Run) -> list[tuple[str, str, int]]:
    graph = run.graph
    attributes = {
        name
        for entity_type in run.settings.entities.values()
        for name, kind in entity_type.attributes.items()
        if KINDS[kind].is_identifier or kind.endswith("_name")
    }
    columns = ((identifier(name), identifier(f"raw_{name}")) for name in attributes)
    dropped = (f"select {raw} as unusable from lookup where {clean} is null and {raw} <> ''" for clean, raw in columns)
    raw = graph.query(" union all ".join(dropped)).filter(pl.col("unusable").str.strip_chars() != "")
    domains = graph.rows("state.company_domains", columns=["domain"])
    shared = graph.rows("state.shared_values", pl.DataFrame({"holders": [MAX_HOLDERS]}, {"holders": pl.Int32}))
    counted = [
        (raw.group_by(text="unusable").len(), "a placeholder"),
        (
            domains.filter(pl.col("domain").is_in(nobodys_domains().implode())).group_by(text="domain").len(),
            "free mail",
        ),
        (
            domains.filter(pl.col("domain").is_in(own_domains(run.settings))).group_by(text="domain").len(),
            "our own domain",
        ),
        (shared.select("text", len=pl.col("records").cast(pl.UInt32)), "held by many unlike records"),
    ]
    ignored = pl.concat(rows.select("text", pl.lit(reason), "len") for rows, reason in counted)
    return ignored.sort("len", "text", descending=[True, False]).head(MOST_FREQUENT).rows()


def _kept_apart(run: Run, entity_type: str, ids: pl.DataFrame) -> Iterator[str]:
    """For each shared ID, the pairs of entities that would merge but for it, and that nobody has decided on."""
    graph = run.graph
    useless = graph.rows("state.shared_values", columns=["value", "holders"]).filter(pl.col("holders") >= MAX_HOLDERS)
    ids = ids.select("record", "namespace", value=shared_id_value(entity_type)).join(useless, on="value", how="anti")
    # As in clustering, a record that holds two values of an ID contradicts nobody.
    ids = ids.filter(pl.struct("record", "namespace").is_unique())
    pairs = graph.rows("state.pairs", ids.select(left_record="record").unique(), [*PAIR, "method", "score"])
    pairs = (
        pairs.filter(pl.col("score") >= run.settings.entities[entity_type].thresholds.merge, method="score")
        .join(ids, left_on="left_record", right_on="record")
        .join(ids, left_on=["right_record", "namespace"], right_on=["record", "namespace"])
        .filter(pl.col("value") != pl.col("value_right"))
    )
    if pairs.is_empty():
        return
    decided = _with_entities(run, graph.rows("state.verdicts").filter(verdict="different"))
    apart = _with_entities(run, pairs).filter(pl.col("low") != pl.col("high"))
    apart = apart.join(decided, on=["low", "high"], how="anti").sort("namespace", -pl.col("score"), *PAIR)
    for (namespace,), found in apart.group_by("namespace", maintain_order=True):
        count = found.n_unique(["low", "high"])
        records = pl.DataFrame({"record": found.select(PAIR).row(0)})
        left, right = sorted(map(":".join, graph.rows("lookup", records, ["source", "source_id"]).rows()))
        yield (
            f"Different values of the ID `{namespace}` keep apart {count:,} {entity_type} pair{'s' * (count > 1)} "
            f"that would otherwise merge, such as {left} and {right}. If an ID is wrong, correct it in its source, "
            "or overrule it with `ukg review same`."
        )


def _with_entities(run: Run, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds the two sides as `low` and `high`. A record that is in no entity stands for itself."""
    members = run.graph.rows("state.members", records_in(pairs.select(PAIR)), ["record", "entity"])
    sides = [pl.col(side).replace(members["record"], members["entity"]) for side in PAIR]
    return pairs.with_columns(low=pl.min_horizontal(sides), high=pl.max_horizontal(sides))


def _dangling(run: Run, lookup: pl.DataFrame, external: pl.DataFrame) -> dict[str, int]:
    graph = run.graph
    external = external.join(lookup, on="record")
    named = record_numbers(pl.col("entity_type"), pl.col("namespace"), pl.col("text"))
    targets = pl.concat(
        [
            external.select("record", target=follow(named, graph.rows("state.successors"))),
            graph.rows("state.affiliations", columns=["record", "target"]),
        ]
    )
    dangling = targets.join(lookup.select(target="record"), on="target", how="anti")
    return dict(
        dangling.join(lookup.select("record", "source"), on="record").group_by("source").len().sort("source").rows()
    )
