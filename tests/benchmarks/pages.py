"""How quickly the pages answer, over HTTP, on a project that has had a run.

    python tests/benchmarks/pages.py PROJECT [--samples 40] [--only search]

It works on a copy of the project's graph, so the project gains no decisions. The slowest request of a sort is often
the first, which reads what later ones find in memory.
"""

import argparse
import html
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx
from tenacity import Retrying, stop_after_delay, wait_fixed

from ukg.model.project import Project
from ukg.store import read_graph
from ukg.system.local import LOOPBACK, free_port

SERVER = "import sys, ukg.model.project as p, ukg.web as w; w.serve_pages(p.Project.at(sys.argv[1]), sys.argv[2], int(sys.argv[3]))"


def pages(project, samples):
    """Addresses of each sort, about entities drawn at random."""
    with read_graph(project) as graph:
        records = graph.fetch("select count(*) as records from lookup")[0]["records"]
        companies, people = (
            graph.fetch(
                f"from {table} join crosswalk using (rox_id) where name is not null and {column} is not null "
                f"order by hash(source_id) limit {samples}"
            )
            for table, column in (("company", "domain"), ("person", "email"))
        )
        phones, activities, largest = (
            [row["text"] for row in graph.fetch(f"{sql} limit {samples}")]
            for sql in (
                "select phone as text from company where phone like '+%' order by hash(rox_id)",
                "select source_id as text from activities where company_rox_id is not null order by hash(source_id)",
                "select to_id as text from relationships where type = 'WORKS_AT' group by all order by count(*) desc",
            )
        )
    dice, names = random.Random(1), [row["name"] for row in companies]

    def search(texts):
        return [httpx.URL("/search", params={"q": text}) for text in texts]

    def slip(name):
        at = dice.randrange(len(name))
        return name[:at] + dice.choice(["", "q", name[at] * 2]) + name[at + 1 :]

    def in_vain(number):
        """Each way of looking is tried, and fails."""
        return dice.choice(["zq{} xv", "Zqxv{} Holdings", "zqxv{}", "zqxv{}.example", "a@zqxv{}.example"]).format(
            number
        )

    return records, {
        "review": ["/review"] * samples,
        "company": [f"/entities/{row['rox_id']}" for row in companies],
        "person": [f"/entities/{row['rox_id']}" for row in people],
        "company, of the largest": [f"/entities/{rox_id}" for rox_id in largest],
        "a list of its people": [f"/entities/{rox_id}?list=people&page=2" for rox_id in largest],
        "its timeline": [f"/entities/{rox_id}?list=timeline" for rox_id in largest],
        "search by name": search(names),
        "search by name with a slip": search(map(slip, names)),
        "search by a name's first word": search(name.split()[0] for name in names),
        "search by domain": search(row["domain"] for row in companies),
        "search by URL": search(f"https://www.{row['domain']}/about?from=mail" for row in companies),
        "search by phone": search(f"{phone[:-7]} {phone[-7:-4]}-{phone[-4:]}" for phone in phones),
        "search by e-mail": search(row["email"] for row in people),
        "search by source ID": search(row["source_id"] for row in people),
        "search by rox_id": search(row["rox_id"] for row in people),
        "search by an activity's ID": search(activities),
        "search in vain": search(map(in_vain, range(samples))),
        "duplicates": [f"/duplicates?page={number + 1}" for number in range(samples)],
        "unmatched leads": [f"/leads?page={number + 1}" for number in range(samples)],
        "download of the duplicates": ["/duplicates.csv"] * 3,
        "overview": ["/overview"] * samples,
    }


def timed(request, *arguments, **options):
    start = time.perf_counter()
    response = request(*arguments, **options).raise_for_status()
    return response, (time.perf_counter() - start) * 1000


def settle(client, samples, pause):
    """From each answer to the next question on screen, while earlier answers are being applied."""
    dice, page, times = random.Random(1), client.get("/review"), []
    while len(times) < samples and (form := re.search(r'<form id="answer".*?</form>', page.text, re.DOTALL)):
        fields = defaultdict(list, answer=[dice.choice(["same", "different"])], chosen=["0"])
        for name, value in re.findall(r'name="(\w+)" value="(.*?)"', form[0]):
            fields[name].append(html.unescape(value))
        time.sleep(pause)
        try:
            page, milliseconds = timed(client.post, "/review/answer", data=fields)
            times.append(milliseconds)
        except httpx.HTTPStatusError as refusal:
            if refusal.response.status_code != 409:  # an earlier answer changed this question's entities
                raise
            page = client.get("/review")
    return times


def report(name, times):
    if len(times) < 2:
        print(f"{name:<34}{'too few to measure':>24}")
    else:
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"{name:<34}{len(times):>8}{statistics.median(times):>8.0f}{p95:>8.0f}{max(times):>8.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Project.at)
    parser.add_argument("--samples", type=int, default=40)
    parser.add_argument("--only", default="", help="measure only the sorts whose name has this text")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, port = Project(Path(scratch)), free_port()
        shutil.copy(options.project.settings_file, project.settings_file)
        shutil.copytree(
            options.project.state, project.state, ignore=shutil.ignore_patterns("previous*", "prefect", "neo4j")
        )
        records, addresses = pages(project, options.samples)
        server = subprocess.Popen([sys.executable, "-c", SERVER, scratch, LOOPBACK, str(port)])
        try:
            client = httpx.Client(
                base_url=f"http://{LOOPBACK}:{port}", follow_redirects=True, timeout=60, trust_env=False
            )
            Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.5))(client.get, "/review")
            print(f"{f'{records:,} records; times in ms':<34}{'samples':>8}{'median':>8}{'p95':>8}{'most':>8}")
            for name, listed in addresses.items():
                if options.only in name:
                    report(name, [timed(client.get, address)[1] for address in listed])
            if options.only:
                return
            for pause in (2, 0.3):
                report(f"next question, one every {pause} s", settle(client, options.samples, pause))
            report("decisions", [timed(client.get, "/decisions")[1] for _ in range(options.samples)])
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
