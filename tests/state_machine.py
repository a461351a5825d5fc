"""Plays all that can happen to a project in random order, against a simple model of what must stay true.

A project holds many small teams that share nothing, so one build takes a step in each team's sequence.
"""

import json
import random
import tempfile
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from changing_world import word
from inspection import holders
from pipeline.invariants import offenders

from ukg.admin.applying import apply_decisions
from ukg.model.records import RecordKey
from ukg.pipeline.decisions import Contradiction
from ukg.review.deciding import Answer, deciding
from ukg.store import read_graph
from ukg.store.decisions import sides_of

SETTINGS = """
    sources:
      crm: {type: file, path: crm.ndjson, entity: person}
      desk: {type: file, path: desk.ndjson, entity: person}
      app: {type: file, entity: person}
"""
SOURCES = ("crm", "desk", "app")
MOVES = {"decide": 12, "change": 4, "rebuild": 1, "rollback": 1, "backup": 1, "restore": 1, "erase": 1}


@dataclass(eq=False)
class Pin:
    made_at: datetime
    record: str
    title: str
    rox_id: str
    follows_record: bool = False


@dataclass
class Act:
    number: int
    apart: list = field(default_factory=list)  # pairs of records
    pin: Pin | None = None
    covered: list = field(default_factory=list)  # the pins that it replaced
    before: dict | None = None  # what undoing it must give back, while nothing else has happened


class Team:
    """Three people, of whom the sources hold a few records."""

    def __init__(self, dice, number):
        self.dice, self.number = dice, number
        names = [(word(dice), word(dice) + word(dice).lower()) for _ in range(3)]
        self.people = [{"name": " ".join(name), "email": f"{name[1]}@{word(dice)}.com".lower()} for name in names]
        self.rows = {f"{source}:{number}-{id}": dice.choice(self.people) for source in SOURCES for id in range(2)}
        self.acts, self.pins, self.joined, self.story = [], [], [], []
        self.held, self.changed_in = {}, 0  # each record's name, rox_id and title in the graph; the round

    def change(self):
        record = f"{self.dice.choice(SOURCES)}:{self.number}-{self.dice.randrange(3)}"
        self.rows[record] = self.dice.choice([*self.people, None])
        self.story.append(f"{record} becomes {self.rows[record]}")
        return record

    def entity(self, record):
        return {other for other in self.held if self.held[other][1] == self.held[record][1]}

    def picture(self):
        entities = {}
        for record, (name, rox_id, title) in self.held.items():
            entities.setdefault(f"{rox_id[:4]} {title or ''}", []).append(f"{record} {name[:3]}")
        return f"    {entities}"

    def forget_what_undo_gives(self):
        for act in self.acts:
            act.before = None

    def decide(self, session, leads_to):
        """Takes one decision, and gives a check of what must hold once it is applied."""
        kind = self.dice.choice(["same", "same", "same", "different", "detach", "pin", "undo", "undo", "undo any"])
        if kind.startswith("undo") and self.acts:
            return self._undo(session, self.acts[-1] if kind == "undo" else self.dice.choice(self.acts))
        if len(self.held) < 2 or kind.startswith("undo"):
            return None
        one, other = self.dice.sample(sorted(self.held), 2)
        self.story.append(f"{kind} {one} {other}")
        if kind == "pin":
            return self._pin(session, one, leads_to)
        return self._detach(session, one) if kind == "detach" else self._answer(session, kind, one, other)

    def _answer(self, session, verdict, one, other):
        both, replaced = self.entity(one) | self.entity(other), session.on_pair(key(one), key(other))
        try:
            [made] = session.decide([Answer(verdict, key(one), key(other))])
        except Contradiction:
            self.story.append("refused")
            assert verdict == "different" or any(both & {*pair} for act in self.acts for pair in act.apart)
            return None
        for act in self.acts:
            act.apart = [pair for pair in act.apart if {*pair} != {one, other}]
        if replaced:
            self.forget_what_undo_gives()
        self.acts.append(Act(made.act, before=None if replaced else self.held))
        if verdict == "different":
            self.acts[-1].apart, self.joined = [(one, other)], []
        else:
            self.joined.append(both)
        return anything

    def _detach(self, session, record):
        rest, rox_id = self.entity(record) - {record}, self.held[record][1]
        if not (made := session.detach(key(record))):
            assert not rest
            return None
        self.acts.append(Act(made[0].act, [(record, other) for other in rest], before=self.held))
        self.joined = []
        for pin in self.pins:
            pin.follows_record &= pin.rox_id != rox_id
        return lambda leads_to: leads_to[rox_id] in {self.held[other][1] for other in rest}

    def _pin(self, session, record, leads_to):
        rox_id, title = self.held[record][1], f"Chief {word(self.dice)}"
        covered = [pin for pin in self.pins if leads_to[pin.rox_id] == rox_id and pin.record == record]
        made = session.pin(key(record), "title", title)
        pin = Pin(made.decided_at, record, title, rox_id)
        self.pins = [*(each for each in self.pins if each not in covered), pin]
        self.acts.append(Act(made.act, pin=pin, covered=covered, before=self.held))
        return lambda _: self.held[record][2] == title

    def _undo(self, session, act):
        if act is not self.acts[-1]:
            self.forget_what_undo_gives()
        # A decision that was brought back has another number.
        standing = [each for each in session.log.select("undone_at is null") if each.act == act.number]
        if act.pin in self.pins:
            standing = session.log.select("undone_at is null and value = ?", act.pin.title)
            self.pins = [*(pin for pin in self.pins if pin != act.pin), *act.covered]
        self.acts.remove(act)
        if not standing:
            self.forget_what_undo_gives()
            return None
        self.story.append(f"undo {standing[0].statement}")
        session.undo(standing[0].act)
        if sides := sides_of(standing[0]):
            for pin in (*self.pins, *(pin for later in self.acts for pin in later.covered)):
                pin.follows_record |= pin.made_at >= sides.seen_at and pin.record in sides.left | sides.right
        self.joined = []
        return lambda _: act.before in (None, self.held)

    def check(self, leads_to):
        for act in self.acts:
            assert not any(one in self.held and other in self.entity(one) for one, other in act.apart), "apart"
        assert all(records <= self.entity(min(records)) for records in self.joined), "joined"
        for pin in (*self.pins, *(pin for act in self.acts for pin in act.covered)):
            if pin.follows_record:
                pin.rox_id = self.held[pin.record][1] if pin.record in self.held else leads_to[pin.rox_id]
        titles = {leads_to[pin.rox_id]: pin.title for pin in sorted(self.pins, key=lambda pin: pin.made_at)}
        assert all(title == titles.get(rox_id) for _, rox_id, title in self.held.values()), "pinned"


def anything(leads_to):
    return True


def key(record):
    return RecordKey("person", *record.split(":"))


class Machine:
    def __init__(self, workspace, seed, teams):
        self.workspace, self.dice = workspace, random.Random(seed)
        self.teams = [Team(random.Random(f"{seed} {number}"), number) for number in range(teams)]
        self.round, self.run_in, self.backed_up_in = 0, None, None
        self.issued, self.erased, self.leads_to = set(), [], {}
        self.model, self.doubtful = None, set()
        self.cursor, self.copy = 0, {}  # a consumer of the feed
        workspace.write({"ukg.yaml": SETTINGS})
        self._feed_sources([record for team in self.teams for record in team.rows if record.startswith("app")])
        self.run_in = None
        self._look(dict.fromkeys(self.teams, anything))

    def play(self, rounds):
        for self.round in range(1, rounds + 1):
            [move] = self.dice.choices(list(MOVES), MOVES.values())
            for team in self.teams:
                team.story += [move] * (move != "decide")
            self._look(getattr(self, move)() or {})
        self._look_for_erased()

    def decide(self):
        project = self.workspace.project
        with read_graph(project) as graph, deciding(project, graph, "model") as session:
            checks = {team: team.decide(session, self.leads_to) for team in self.teams}
        apply_decisions(project)
        return checks

    def change(self):
        self._feed_sources([team.change() for team in self.teams if self.dice.random() < 0.5])

    def rebuild(self):
        self._feed_sources([], "--full")

    def _feed_sources(self, changed, options=""):
        rows = {record: row for team in self.teams for record, row in team.rows.items()}

        def lines(source, records):
            ids = [(record.split(":")[1], rows[record]) for record in records if record.startswith(source)]
            return "".join(json.dumps({"id": id} | (row or {"_deleted": True})) + "\n" for id, row in ids)

        files = {f"{source}.ndjson": lines(source, filter(rows.get, rows)) for source in SOURCES[:2]}
        if "Nothing has changed" not in self.workspace.run(files, f"--accept {options}"):
            self.run_in = self.round
        if streamed := lines("app", changed):
            self.workspace.ukg("stream app", streamed)

    def rollback(self):
        if self.run_in is not None:
            self.workspace.ukg("rollback")
            return self._went_back(self.run_in)
        return None

    def backup(self):
        self.workspace.ukg("backup")
        self.backed_up_in = self.round

    def restore(self):
        if self.backed_up_in is not None:
            if self.dice.random() < 0.3:
                self.workspace.write(
                    {self.dice.choice([".ukg/decisions.sqlite", ".ukg/erasures.json"][: 1 + bool(self.erased)]): "lost"}
                )
            self.workspace.ukg("restore --replace")
            return self._went_back(self.backed_up_in)
        return None

    def _went_back(self, to_round):
        self.run_in = None
        changed = [team for team in self.teams if team.changed_in >= to_round]
        for team in changed:
            team.forget_what_undo_gives()
            team.joined, team.changed_in = [], self.round
        return dict.fromkeys(changed, anything)

    def erase(self):
        """A whole team goes, since a record may have been each of its people in turn."""
        if len(self.teams) > 1 and (team := self.dice.choice(self.teams)).held:
            self.teams.remove(team)
            names = " ".join(f"--name '{person['name']}' --email {person['email']}" for person in team.people)
            for record in team.rows:
                self.workspace.invoke(f"erase {record} --yes {names}")
            self.erased += [person["email"].split("@")[0] for person in team.people]
            self.teams[0].rows |= team.rows  # the sources still hold them
            self._look_for_erased()

    def _look_for_erased(self):
        with tempfile.TemporaryDirectory() as folder:
            for file in self.workspace.folder.glob("ukg-backups/*.zip"):
                with zipfile.ZipFile(file) as archive:
                    archive.extractall(f"{folder}/{file.stem}")
            assert holders(self.workspace.project.state, *self.erased) + holders(Path(folder), *self.erased) == []

    def _look(self, checks):
        with read_graph(self.workspace.project) as graph:
            assert offenders(graph) == {}
            self.leads_to = {row["old_rox_id"]: row["rox_id"] for row in graph.fetch("from redirects")}
            known = {row["rox_id"] for row in graph.fetch("from state.identities")}
            self.leads_to = dict(zip(known, known, strict=True)) | self.leads_to
            rows = graph.fetch(
                "select source || ':' || source_id as record, lookup.name, rox_id, person.title from crosswalk "
                "join lookup using (source, source_id) join person using (rox_id) order by record"
            )
            self._follow_feed(graph, rows)
            self.doubtful |= {row["left_id"].split("-")[0] for row in graph.fetch("from review")}
            model = [graph.fact("model"), graph.fetch("select bit_xor(hash(it)) from state.frequencies as it")]
        # A model that was trained again may settle a doubtful pair differently.
        for team in self.teams:
            if model != self.model and str(team.number) in self.doubtful:
                team.forget_what_undo_gives()
                checks[team] = anything
        self.model = model
        assert self.issued <= known
        self.issued, faults = known, []
        for team in self.teams:
            before = team.held
            team.held = {row["record"]: [*row.values()][1:] for row in rows if f":{team.number}-" in row["record"]}
            try:
                if [(record, held[0]) for record, held in before.items()] != [
                    (record, held[0]) for record, held in team.held.items()
                ]:
                    team.forget_what_undo_gives()
                    team.joined, team.changed_in = [], self.round
                else:
                    assert checks[team](self.leads_to) if checks.get(team) else team.held == before, (
                        "the step's own promise"
                    )
                team.check(self.leads_to)
            except AssertionError as error:
                faults.append("\n".join([*team.story, team.picture(), str(error)]))
            if team.held != before:
                team.story.append(team.picture())
        assert not faults, f"{len(faults)} teams, of which the shortest story:\n{min(faults, key=len)}"

    def _follow_feed(self, graph, rows):
        """A consumer that reads only the entities that the feed names has the graph."""
        now = {}
        for row in rows:
            now.setdefault(row["rox_id"], []).append((row["record"], row["title"]))
        for change in graph.fetch("from changes where cursor > $after order by cursor", after=self.cursor):
            self.cursor = change["cursor"]
            if change["change"] in ("merged", "dropped"):
                self.copy.pop(change["rox_id"], None)
            else:
                self.copy[change["rox_id"]] = now.get(change["rox_id"])
        assert self.copy == now
