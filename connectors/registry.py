"""The connector for each `type` of source."""

from .request import Connector
from .salesforce import pull_salesforce
from .table import pull_file
from .usage import pull_usage
from .zendesk import pull_zendesk

CONNECTORS: dict[str, Connector] = {
    "salesforce": pull_salesforce,
    "zendesk": pull_zendesk,
    "usage": pull_usage,
    "file": pull_file,
}
