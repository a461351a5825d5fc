"""Each connector turns a source into frames of raw records, and knows nothing of matching."""

from .durable import flush, remove_finished_load, write_frame, write_json
from .extract import Extract
from .registry import CONNECTORS
from .request import Request, Snapshot
from .salesforce.ids import long_ids
from .table import streamed_records
from .tables import read_columns
from .usage import streamed_events

__all__ = [
    "CONNECTORS",
    "Extract",
    "Request",
    "Snapshot",
    "flush",
    "long_ids",
    "read_columns",
    "remove_finished_load",
    "streamed_events",
    "streamed_records",
    "write_frame",
    "write_json",
]
