"""The writer for each `type` of source that has one."""

from .request import Request
from .writing import Writer


def writer_for(request: Request, *, is_dry: bool) -> Writer:
    # Not at the top, since httpx is slow to import, and most runs write nothing back.
    from .hubspot.writing import HubSpotWriter
    from .salesforce.writing import SalesforceWriter
    from .zendesk.writing import ZendeskWriter

    writers: dict[str, type[Writer]] = {
        "salesforce": SalesforceWriter,
        "zendesk": ZendeskWriter,
        "hubspot": HubSpotWriter,
    }
    return writers[request.source.type](request, is_dry=is_dry)
