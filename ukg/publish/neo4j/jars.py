"""Java, and Neo4j's jars, which Maven fetches once for each user."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ukg.errors import UkgError

POM = Path(__file__).with_name("pom.xml")
MINIMUM_JAVA = 17
ELSEWHERE = "To use a Neo4j that runs elsewhere, set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD instead."


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ukg"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def find_java() -> str:
    """The first `java` that is new enough, in JAVA_HOME or on the path."""
    home = os.environ.get("JAVA_HOME")
    found = "none was found"
    for java in filter(None, [home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")]):
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
        if version := re.search(r'version "(?:1\.)?(\d+)', banner):
            if int(version[1]) >= MINIMUM_JAVA:
                return java
            found = f"{java} is Java {version[1]}"
    raise UkgError(
        f"The local Neo4j needs Java {MINIMUM_JAVA} or 21, and {found}. Install it "
        f"(`apt install default-jre-headless`, `brew install openjdk@17`) or set JAVA_HOME. {ELSEWHERE}"
    )


def jar_folder() -> Path:
    return cache_folder() / f"neo4j-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"


def fetch_jars(tell: Callable[[str], None] = print) -> Path:
    """The folder of jars. It appears only once all of them are there."""
    jars = jar_folder()
    with FileLock(f"{jars}.lock"):
        if jars.exists():
            return jars
        if (maven := shutil.which("mvn")) is None:
            raise UkgError(
                "The local Neo4j is downloaded once by Maven, and `mvn` was not found. "
                f"Install it (`apt install maven`, `brew install maven`). {ELSEWHERE}"
            )
        tell(f"Downloading Neo4j Community (140 MB, GPL-3.0) through Maven into {jars}")
        with tempfile.TemporaryDirectory(dir=jars.parent) as scratch:
            shutil.copy(POM, scratch)
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
            done = subprocess.run([maven, "-B", "-q", *goal], cwd=scratch, capture_output=True, text=True, check=False)
            if done.returncode:
                cause = (done.stdout + done.stderr).strip().partition("\n")[0][:500]
                raise UkgError(
                    f"Maven could not download Neo4j: {cause}\n"
                    "Check the network, or the proxy in ~/.m2/settings.xml, and try again."
                )
            Path(scratch, "lib").rename(jars)
    return jars
