import shutil
import subprocess
from itertools import pairwise

import polars as pl
from inspection import contents
from small_business import ACCOUNTS
from workspace import require

from ukg.store import draft_graph


def test_state_and_secrets_are_private_and_ignored_by_git(business):
    require(shutil.which("git"), "git")
    business.write({".env": "ZENDESK_CLIENT_SECRET=hunter2\n"})
    business.project.env_file.chmod(0o644)
    business.project.state.chmod(0o755)
    business.run()
    business.ukg("backup")

    for name in ".ukg", ".env", "ukg-backups":
        assert (business.folder / name).stat().st_mode & 0o077 == 0
    subprocess.run(["git", "init", "-q"], cwd=business.folder, check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain"], cwd=business.folder, text=True)
    assert "ukg.yaml" in listed
    assert not any(name in listed for name in (".ukg", ".env", "backups"))


def test_a_graph_that_deleted_rows_have_swollen_is_rewritten(business):
    file, ids = business.project.graph_file, business.rox_ids()
    start, sizes = file.stat().st_size, []
    for turn in range(12):
        rows = pl.select(record=pl.int_range(100_000).hash(turn).reinterpret(signed=True), person=pl.lit(turn))
        with draft_graph(business.project) as graph:
            # A row in ten stays, so DuckDB can free none of their blocks.
            graph.append("state.staff", rows)
            graph.execute("checkpoint graph")
            graph.execute("delete from state.staff where person = $turn and record % 10 <> 0", turn=turn)
            graph.publish()
        sizes.append(file.stat().st_size - start)
    assert any(later < earlier - 2**20 for earlier, later in pairwise(sizes)), sizes
    assert business.rox_ids() == ids


def test_stopped_runs_leave_no_extracts_behind(business):
    business.write({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n", "sites.csv": "id,street\n"})
    before = contents(business.folder)
    assert "--allow-drop sites" in business.refused("run")
    assert contents(business.folder) == before
