"""Values in the forms in which look-ups compare them. Records and requests go through the same code."""

import polars as pl

from ukg.model.frames import hashed, on_distinct, record_numbers, values_of
from ukg.model.kinds import KINDS
from ukg.model.kinds.company_name import parse, series_number, without_fillers
from ukg.model.kinds.person_name import generation
from ukg.model.words import fold
from ukg.pipeline.link import identifiers_of, ids_of, shared_id_value
from ukg.settings import Settings

from .resolvers import COMPANY_DOMAIN, IDS, WORK_DOMAIN, Field

FORMS = pl.Schema(
    {
        "record": pl.Int64,
        "position": pl.Int32,  # 0 for a record's main value
        "value": pl.String,
        "key": pl.Int64,  # equal for equal forms
        "identifier": pl.Int64,  # its `value` in state.shared_values, where having many holders discredits it
        "is_evidence": pl.Boolean,
        "form": pl.String,  # only of a name
        "series": pl.String,
    }
)


def columns_for(field: Field) -> list[str]:
    """Those of sql/resolve/records.sql that `forms_of` reads."""
    if field == IDS:
        return ["record", "source", "source_id", "ids"]
    domains = ["lent_domains", "low_fidelity_domains"] if field.kind.endswith("domain") else []
    return ["record", "more_values", field.attribute, *domains]


def forms_of(rows: pl.DataFrame, field: Field, entity_type: str, settings: Settings) -> pl.DataFrame:
    """One row per record, value and form. A company's name has two."""
    if field == IDS:
        forms = _ids(rows, entity_type, settings)
    elif field == WORK_DOMAIN:
        forms = _work_domains(rows, settings)
    elif field.is_fuzzy:
        forms = _names(values_of(rows, field.attribute), field)
    elif KINDS[field.kind].is_identifier:
        forms = _identifiers(rows, field, entity_type, settings)
    else:
        values = values_of(rows, field.attribute)
        forms = values.with_columns(key=_key(values["value"], field), is_evidence=True)
    return forms.match_to_schema(FORMS, missing_columns="insert")


def name_key(forms: pl.Expr) -> pl.Expr:
    return hashed(forms, "name")


def _key(values: pl.Series, field: Field) -> pl.Expr:
    kind = KINDS[field.kind]
    forms = on_distinct(values, field.is_strict and kind.exact_form or kind.form)
    return hashed(pl.lit(forms.fill_null(values.str.to_lowercase())), field.kind)


def _ids(rows: pl.DataFrame, entity_type: str, settings: Settings) -> pl.DataFrame:
    """The key of a source's ID is the number of the record that it names."""
    is_external = pl.col("namespace").is_in(list(settings.sources))
    named = record_numbers(pl.lit(entity_type), pl.col("namespace"), pl.col("text"))
    own = rows.select("record", namespace="source", text="source_id", key="record")
    held = ids_of(rows).with_columns(key=pl.when(is_external).then(named).otherwise(shared_id_value(entity_type)))
    return pl.concat([own, held]).select(
        "record",
        "key",
        identifier="key",
        position=pl.lit(0, pl.Int32),
        value=pl.concat_str("namespace", "text", separator=":"),
        is_evidence=True,
    )


def _work_domains(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    lent = rows.select("record", domain="lent_domains").drop_nulls().explode("domain")
    domains = pl.concat([rows.select("record", domain="work_domain").drop_nulls(), lent])
    domains = domains.with_columns(more_values=pl.lit(None, rows.schema["more_values"]))
    usable = identifiers_of(domains, "company", COMPANY_DOMAIN.attribute, settings)
    return usable.select("record", "position", value="text", key="value", identifier="value", is_evidence=True)


def _identifiers(rows: pl.DataFrame, field: Field, entity_type: str, settings: Settings) -> pl.DataFrame:
    usable = identifiers_of(rows, entity_type, field.attribute, settings)
    values = values_of(rows, field.attribute).join(
        usable.select("record", "position", key="value"), on=["record", "position"], how="left"
    )
    is_evidence = pl.col("key").is_not_null()
    if field.kind == "domain":
        is_evidence &= ~pl.col("value").is_in(pl.col("low_fidelity_domains")).fill_null(False)
        values = values.join(rows.select("record", "low_fidelity_domains"), on="record")
    # What is no evidence keeps a key all the same, so that a request's scope can name it.
    key = _key(values["value"], field) if field.is_strict else pl.coalesce("key", hashed(pl.col("value"), ""))
    identifier = pl.when(not field.is_part).then("key")
    return values.select("record", "position", "value", key=key, identifier=identifier, is_evidence=is_evidence)


def _name_forms(names: pl.Series, field: Field) -> pl.DataFrame:
    if field.kind == "company_name":
        words = parse(names)["words"]
        # As written too, because a misspelt `Limited` or `Technologies` is neither dropped nor shortened.
        short, written = (text.str.replace_all(" ", "", literal=True) for text in (without_fillers(words), fold(names)))
        series = series_number(words)
    else:
        short = written = KINDS[field.kind].form(names).str.replace(r" .* ", " ")  # no middle names
        series = generation(names)
    return pl.DataFrame({"form": short, "written": written, "series": series})


def _names(values: pl.DataFrame, field: Field) -> pl.DataFrame:
    forms = values.hstack(on_distinct(values["value"], lambda names: _name_forms(names, field)))
    second = forms.filter(pl.col("written") != pl.col("form")).with_columns(form="written")
    forms = pl.concat([forms, second]).drop("written").drop_nulls("form")
    return forms.with_columns(key=name_key(pl.col("form")), is_evidence=True)
