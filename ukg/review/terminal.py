"""Reviewing in a terminal: the queue one question at a time, and what became of a decision."""

import re

from rich.table import Table
from rich.text import Text

from ukg.admin.applying import apply_decisions
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.store import Graph, read_graph
from ukg.store.decisions import has_unapplied_decisions
from ukg.system.terminal import complain, console, printable, say

from .answers import answers_to
from .comparison import Comparison, clashes_among, compare
from .deciding import deciding
from .queue import Filters, Question, View
from .staleness import Seen, require_unchanged
from .suggestions import suggestions_on

# A key or some numbers, then a note.
TYPED = re.compile(r"^\s*(\d+(?:[ ,]+\d+\b)*|\S*)\s*(.*)")


class Walk:
    def __init__(self, project: Project, filters: Filters, by: str) -> None:
        self._project, self._filters, self._by = project, filters, by
        self._skipped: list[RecordKey] = []
        self._acts: list[int] = []

    def go(self) -> None:
        while True:
            with read_graph(self._project) as graph:
                if not self._ask(graph):
                    break
        if self._acts:
            say(f"You settled {len(self._acts):,}.")

    def _ask(self, graph: Graph) -> bool:
        """Whether to go on."""
        view = View(self._project, graph)
        queue = view.queue(self._filters)
        left = queue.count()
        if not (questions := queue.next(self._skipped)):
            say(f"Nothing more to ask for now; {left:,} stay open." if left else "No open questions.")
            return False
        console.rule(f"{left:,} open")
        console.print(_table(compare(graph, [questions[0].left, *(each.right for each in questions)]), questions))
        for number, suggestions in enumerate(suggestions_on(self._project, graph, questions), 1):
            for suggestion in suggestions:
                say(f"{f'[{number}] ' * (len(questions) > 1)}{suggestion}", "cyan")
        for one, other, cause in clashes_among(graph, [question.right for question in questions]):
            say(f"Choosing both {one} and {other} goes against what ukg knows: {cause}.", "yellow")
        keys = ["s"] if len(questions) == 1 else [str(number) for number in range(1, len(questions) + 1)]
        offer = (
            "[s]ame, [d]ifferent"
            if len(questions) == 1
            else "all that are the same, as in [1] or [1,2], [d] none of these"
        )
        while True:
            try:
                typed = console.input(Text(f"{offer}, [n]ext, [u]ndo, [q]uit; then a note if you like: "))
            except EOFError:
                say()
                return False
            key, note = map(str, TYPED.findall(typed)[0])
            key = key.lower()[:1] if key.lower() in ("same", "different", "next", "undo", "quit") else key.lower()
            if key in ("d", "n", "u", "q") or set(re.split("[ ,]+", key)) <= set(keys):
                break
        if key == "n":
            self._skipped.append(questions[0].left)
        elif key != "q":
            chosen = [place for place, each in enumerate(keys) if each in re.split("[ ,]+", key)]
            try:
                self._decide(questions, None if key == "u" else chosen, note, view.seen)
                apply_now(self._project)
            except UkgError as error:
                complain(str(error))
        return key != "q"

    def _decide(self, questions: list[Question], chosen: list[int] | None, note: str, seen: Seen) -> None:
        """With no choice, the last answer is undone."""
        with read_graph(self._project) as now, deciding(self._project, now, self._by, note) as session:
            if chosen is None:
                if not self._acts:
                    raise UkgError("You have decided nothing yet.")
                session.undo(self._acts.pop())
                return
            require_unchanged(session, seen, [record for each in questions for record in each.records])
            made = session.decide(
                answers_to(questions[0].left, [(each.right, each.score) for each in questions], chosen)
            )
        self._acts.append(made[0].act)


def apply_now(project: Project) -> None:
    try:
        report = apply_decisions(project)
    except UkgError as error:
        raise UkgError(f"The decision is stored, and the next run will apply it. {error}") from error
    if report is None:
        say("A run is in progress. This takes effect as soon as it ends.")
        return
    for note in report.notes:
        say(note)
    if report.failures:
        raise UkgError("\n".join(["The decision has taken effect.", *report.failures]))
    if not report.summary.run:
        with read_graph(project) as graph:
            if has_unapplied_decisions(project, graph):
                say("This takes effect with the next `ukg run`.")


def _table(comparison: Comparison, questions: list[Question]) -> Table:
    table = Table(box=None, header_style="bold", pad_edge=False)
    table.add_column(style="dim")
    for number, side in enumerate(comparison.sides):
        label = f"[{number}] " if number and len(questions) > 1 else ""
        table.add_column(Text(printable(f"{label}{side.name}")), overflow="fold")

    def add(label: str, cells: list[str]) -> None:
        if any(cells):
            table.add_row(label, *(Text(printable(cell)) for cell in cells))

    add("records", [", ".join(map(str, side.members[:5])) for side in comparison.sides])
    for attribute, cells in comparison.rows.items():
        pieces = ([(printable(text), "yellow" if differs else "") for text, differs in cell.main] for cell in cells)
        table.add_row(attribute, *(Text.assemble(*cell) for cell in pieces))
    for role in dict.fromkeys(role for side in comparison.sides for role in side.related):
        add(role.lower(), [", ".join(each.name for each in side.related.get(role, ())) for side in comparison.sides])
    add("why ask", ["", *(f"({question.likelihood}) {question.reason}" for question in questions)])
    return table
