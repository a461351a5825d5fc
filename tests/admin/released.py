"""Run by the code of an earlier release, with that release's test helpers: `released.py FOLDER`.

It writes `store`, a project with every kind of state and a backup, and `undone`, the same after a rollback.
"""

import shutil
import sys
from pathlib import Path

from small_business import ACCOUNTS, FILES, SETTINGS, ndjson, track
from workspace import Workspace

import ukg

STREAMS = "      app: {type: file, entity: person, ids: {zendesk: desk}}\n      live: {type: usage}\n    entities:"
TWINS = "A5,Stark Industries,starkindustries.com,,,\nA6,Stark Industries,starkindustries.com,,,\n"
LAST_RUN = {
    "salesforce/Account.csv": ACCOUNTS + TWINS + "A4,Hooli,hooli.com,,,\n",
    "usage/later.ndjson": ndjson(track(9, "2026-06-02")),
}


def main(folder):
    assert Path(ukg.__file__).is_relative_to(folder), ukg.__file__
    store = Workspace(folder / "store")
    store.run(FILES | {"ukg.yaml": SETTINGS.replace("    entities:", STREAMS)})
    store.run({"salesforce/Account.csv": ACCOUNTS + TWINS})
    for decision in [
        "same salesforce:A3 zendesk:2 --note 'Bought in May' --by ann",
        "different salesforce:A5 salesforce:A6",
        "detach zendesk:1",
        "pin salesforce:A2 name 'Zenith Energy'",
        "same salesforce:A2 salesforce:A5",
        "undo salesforce:A2 salesforce:A5",
    ]:
        store.ukg(f"review {decision}")
    store.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt", "email": "ida@halden.no"}))
    store.ukg("stream live", ndjson(track(20, "2026-05-01") | {"userId": "u9", "context": {"groupId": "g9"}}))
    store.ukg("erase zendesk:12 --yes")
    store.run(LAST_RUN)
    store.ukg("backup")
    Workspace(shutil.copytree(store.folder, folder / "undone")).ukg("rollback")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
