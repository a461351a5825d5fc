"""Neo4j Browser: ukg's style and saved queries, and links to an entity."""

import html
import json
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.settings import load_settings

from .connection import LocalServer, address_of
from .names import entity_key, label_of

STYLE = Path(__file__).with_name("style.grass")
GUIDE, SCRIPT = "ukg.html", "ukg.js"
# Browser says when it leaves nodes out, so a query's own cut comes after Browser's.
NEIGHBOURHOOD = (
    "MATCH path = (:LABEL {KEY})-[*0..1]-()\n"
    "WITH count(*) AS paths, collect(path)[..2000] AS first UNWIND first AS path\n"
    "RETURN path, size(first) + ' of ' + paths AS shown"
)


def saved_queries() -> dict[str, str]:
    """The text of each, by file name. Its first line is a comment that gives its title."""
    files = sorted(Path(__file__).with_name("queries").glob("*.cypher"))
    return {file.name: file.read_text(encoding="utf-8") for file in files}


def style_of(project: Project) -> str:
    """Browser would caption a type of the user's own with whichever property it met first."""
    style, types = STYLE.read_text(), []
    with suppress(UkgError, OSError):  # Neo4j does not depend on the settings
        settings = load_settings(project.settings_file)
        types = [*settings.entities, *settings.activity_types]
    own = (label for label in map(label_of, types) if f"node.{label} " not in style)
    return style + "".join(f"node.{label} {{\n  caption: '{{ukg_caption}}';\n}}\n" for label in own)


def write_browser_files(project: Project, folder: Path) -> list[Path]:
    """The style and the saved queries, in the forms that any Browser takes when they are dropped on it."""
    folder.mkdir(parents=True, exist_ok=True)
    style, queries = folder / "ukg.grass", folder / "ukg-queries.zip"
    style.write_text(style_of(project))
    with zipfile.ZipFile(queries, "w") as archive:
        for name, query in saved_queries().items():
            archive.writestr(f"ukg/{name}", query)
    return [style, queries]


def install_browser(jars: Path, web: Path) -> None:
    """Give the local server a copy of Browser that holds a page of the saved queries, and draws an entity's link."""
    web.mkdir(exist_ok=True)
    with (
        zipfile.ZipFile(next(jars.glob("neo4j-browser-*.jar"))) as jar,
        zipfile.ZipFile(web / "neo4j-browser.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as browser,
    ):
        for name in sorted(jar.namelist()):  # the server takes the first entry as the root
            if name.startswith("browser/") and not name.startswith("browser/preview/"):
                script = f'<script src="{SCRIPT}"></script>' if name == "browser/index.html" else ""
                browser.writestr(name, jar.read(name) + script.encode())
        browser.writestr(f"browser/{SCRIPT}", _script())
        browser.writestr(f"browser/{GUIDE}", _guide())


def _script() -> str:
    pattern = re.sub(r"[][(){}.*+]", r"\\\g<0>", NEIGHBOURHOOD)
    pattern = pattern.replace("LABEL", r"\w+").replace("KEY", r"(rox_id: '[\w.:-]+'|ukg_key: -?\d+)")
    return Path(__file__).with_name("draw.js").read_text().replace("PATTERN", json.dumps(f"^{pattern}$"))


def _guide() -> str:
    page = "<h3>Your customer graph</h3><p>Click a query and run it. To choose what it shows, fill in its empty quotes.</p>"
    only_title = "height: 21px; margin: 0 0 3px; padding: 0 8px !important; line-height: 21px; overflow: hidden"
    for query in saved_queries().values():
        page += f'<pre class="code runnable" style="{only_title}">{html.escape(query)}</pre>'
    return f'<article class="guide ukg-queries">{page}</article>'


def browser_settings(project: Project, server: LocalServer) -> dict[str, str]:
    """Server settings by which every visitor gets the style and the saved queries on connecting."""
    # As JSON, because the setting is split at semicolons.
    style = {
        selector: dict(re.findall(r"([\w-]+): '?(.+?)'?;", rules))
        for selector, rules in re.findall(r"(\S+) \{\n(.*?)\n\}", style_of(project), re.DOTALL)
    }
    return {
        "browser.post_connect_cmd": f"config initialNodeDisplay: 1000; style {json.dumps(style)}; play {server.browser_url}{GUIDE}",
        "browser.remote_content_hostname_whitelist": str(urlsplit(server.browser_url).hostname),
        # Browser would otherwise fetch fonts, news and guides from its maker's hosts.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
            "object-src 'none'; frame-ancestors 'none'; "
            "connect-src 'self' ws://127.0.0.1:* http://127.0.0.1:* ws://localhost:* http://localhost:*"
        ),
    }


def browser_link(project: Project, entity_type: str, rox_id: str) -> str | None:
    """Opens Browser with a query for the entity and its neighbours; None without a Neo4j."""
    if (address := address_of(project)) is None:
        return None
    local = LocalServer.of(project)
    host = re.sub(r"^.*://|(:\d+)?([/?].*)?$", "", str(address))
    usual = local.browser_url if local and local.address.uri == address.uri else f"http://{host}:7474/browser/"
    # An imported ID may hold characters that neither Cypher nor Browser's links carry as text.
    is_plain = re.fullmatch(r"[\w.:-]+", rox_id, re.ASCII)
    entity = f"rox_id: '{rox_id}'" if is_plain else f"ukg_key: {entity_key(rox_id)}"
    query = NEIGHBOURHOOD.replace("KEY", entity).replace("LABEL", label_of(entity_type), 1)
    database = {"db": address.database} if address.database else {}
    arguments = urlencode({"dbms": str(address), **database, "cmd": "edit", "arg": query}, quote_via=quote)
    return f"{project.environment().get('NEO4J_BROWSER_URL', usual)}?{arguments}"
