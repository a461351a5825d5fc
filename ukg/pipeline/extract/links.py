"""Links back to records in their source."""

from urllib.parse import quote, urlsplit

from ukg.settings import Settings

PATHS = {"salesforce": "/lightning/r/{object}/{id}/view", "zendesk": "/agent/{object}/{id}"}


def record_url(settings: Settings, source: str, object: str, source_id: str) -> str | None:
    """The page of a record or activity, if the source has a `url`."""
    configured = settings.sources.get(source)
    if configured is None or configured.url is None or configured.type not in PATHS:
        return None
    base = urlsplit(configured.url)
    path = PATHS[configured.type].format(object=quote(object, safe=""), id=quote(source_id, safe=""))
    return f"{base.scheme}://{base.netloc}{path}" if base.scheme in ("http", "https") else None
