"""Which of an object's columns hold what, by default and as the user configured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ukg.errors import UkgError
from ukg.settings.base import nearest
from ukg.settings.sources import Columns

from .request import Request
from .tables import FILE, LINE, Wanted, key
from .tables.batch import as_list
from .values import YES

EXCLUDED = "@excluded"
# All the columns named for one of these count. For the others, the first that holds a value does.
GATHERED = ("domain", "email", "phone", "employer_ids")


@dataclass(frozen=True)
class Layout:
    """One object of a source. A target is an attribute, `id:NAMESPACE`, or a column of the connector's own."""

    name: str
    entity_type: str | None  # None for activities
    columns: Mapping[str, Sequence[str]]  # the names of each target's columns
    exclude: Mapping[str, Sequence[str]] = field(default_factory=dict)
    chosen: frozenset[str] = frozenset()  # the targets that the user mapped
    required: tuple[str, ...] = ()
    steering: tuple[str, ...] = ()  # the connector's own targets that drop or merge records

    def wanted(self, request: Request) -> Wanted:
        names = (*(name for names in self.columns.values() for name in names), *self.exclude)
        return Wanted(names, tuple(self.columns["source_id"]), self.required, request.note)

    def kinds(self, request: Request) -> Mapping[str, str]:
        return request.settings.entities[self.entity_type].attributes if self.entity_type else {}

    def attributes(self, request: Request) -> list[str]:
        return list(self.kinds(request))

    def configured(self, request: Request, columns: Columns, *, strictly: bool) -> "Layout":
        """With the user's mapping. Unless `strictly`, that is shared by objects, and may not fit this one."""
        targets = {*self.attributes(request), *self.columns, "updated_at"} - {"source_id"}
        for target in columns.fields if strictly else ():
            if target not in targets:
                raise UkgError(
                    f"ukg.yaml: sources.{request.name}: `{target}` in `fields` is not an attribute of "
                    f"{self.entity_type or self.name}. {nearest(target, targets)} "
                    "To add an attribute, list it under `entities`."
                )
        mapped = {target: names for target, names in columns.fields.items() if target in targets}
        for target in sorted(mapped.keys() & self.steering & self.kinds(request).keys()):
            raise UkgError(
                f"ukg.yaml: sources.{request.name}: ukg reads the `{target}` of {self.name} itself, to tell "
                "which records to take or merge. Call your attribute something else."
            )
        if self.entity_type:
            mapped |= {f"id:{namespace}": names for namespace, names in columns.ids.items()}
        named = (*(name for names in mapped.values() for name in names), *columns.exclude)
        return replace(
            self,
            columns={**self.columns, **mapped},
            exclude={**self.exclude, **columns.exclude},
            chosen=self.chosen | set(mapped),
            required=self.required + (named if strictly else ()),
        )

    def select(self, table: pl.DataFrame, request: Request) -> pl.DataFrame:
        """A column for each target. Attributes and IDs that the table lacks are left out."""
        attributes, targets = self.attributes(request), {}
        for target, names in self.columns.items():
            is_value = target in attributes or target.startswith("id:")
            if not any(key(name) in table.columns for name in names):
                if not is_value:
                    targets[target] = pl.lit(None, pl.String)
            elif target == "deleted" and len(_present(table, names)) > 1:
                # A warehouse copy has the source's mark and the loader's, and either counts.
                is_marked = is_excluded(table, dict.fromkeys(names, YES))
                targets[target] = pl.when(is_marked).then(pl.lit("true")).otherwise(first_filled(table, names))
            elif target in GATHERED or (is_value and target in self.chosen):
                targets[target] = gathered(table, names)
            else:
                targets[target] = first_filled(table, names, keep_lists=is_value)
        return table.select(FILE, LINE, is_excluded(table, self.exclude).alias(EXCLUDED), **targets)


def configure(layouts: Sequence[Layout], request: Request) -> dict[str, Layout]:
    """A source's objects, with its own `fields`, `ids` and `exclude` and those under `objects`."""
    source, place = request.source, f"ukg.yaml: sources.{request.name}"
    by_key = {key(layout.name): layout.configured(request, source, strictly=False) for layout in layouts}
    known = {target for layout in by_key.values() for target in (*layout.attributes(request), *layout.columns)}
    for target in source.fields.keys() - known:
        raise UkgError(f"{place}.fields: unknown attribute `{target}`. {nearest(target, known)}")
    for name, columns in source.objects.items():
        if key(name) not in by_key:
            names = [layout.name for layout in layouts]
            raise UkgError(f"{place}.objects: unknown object `{name}`. {nearest(name, names)}")
        by_key[key(name)] = by_key[key(name)].configured(request, columns, strictly=True)
    return {layout.name: layout for layout in by_key.values()}


def _present(table: pl.DataFrame, names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(map(key, names)) if name in table.columns]


def gathered(table: pl.DataFrame, names: Iterable[str]) -> pl.Expr:
    """The values of all these columns: text if there is one such column, else lists."""
    present = _present(table, names)
    if len(present) == 1:
        return pl.col(present[0])
    lists = (pl.col(name).fill_null([]) if table[name].dtype == pl.List else pl.col(name) for name in present)
    return pl.concat_list(lists).list.drop_nulls().list.unique(maintain_order=True)


def first_filled(table: pl.DataFrame, names: Iterable[str], *, keep_lists: bool = False) -> pl.Expr:
    present = {name: table[name].dtype == pl.List for name in _present(table, names)}
    if keep_lists and any(present.values()):
        return pl.coalesce(pl.col(name) if is_list else as_list(pl.col(name)) for name, is_list in present.items())
    values = [pl.col(name).list.first() if is_list else pl.col(name) for name, is_list in present.items()]
    return pl.coalesce(values) if values else pl.lit(None, pl.String)


def is_excluded(table: pl.DataFrame, exclude: Mapping[str, Sequence[str]]) -> pl.Expr:
    """Whether any listed value is in its column, in any letter case."""
    tests = [pl.lit(False)]
    for name, values in exclude.items():
        listed = {value.strip().lower() for value in values}
        # Exports spell yes and no in several ways.
        listed |= {"1"} if "true" in listed else {"0"} if "false" in listed else set()
        if key(name) in table.columns:
            column, is_list = pl.col(key(name)), table[key(name)].dtype == pl.List
            test = (pl.element() if is_list else column).fill_null("").str.to_lowercase().is_in(list(listed))
            tests.append(column.list.eval(test).list.any().fill_null(False) if is_list else test)
    return pl.any_horizontal(tests)
