"""Each connector turns a source into frames of raw records, and knows nothing of matching."""

from .durable import flush, remove_finished_load, write_frame, write_json
from .extract import Extract
from .registry import CONNECTORS
from .request import Request, Snapshot
from .salesforce.ids import long_ids
from .survey import native_object, preview
from .table import USUAL_NAMES, streamed_records
from .tables import DataFile, files_at, key, read_columns
from .usage import streamed_events

__all__ = [
    "CONNECTORS",
    "USUAL_NAMES",
    "DataFile",
    "Extract",
    "Request",
    "Snapshot",
    "files_at",
    "flush",
    "key",
    "long_ids",
    "native_object",
    "preview",
    "read_columns",
    "remove_finished_load",
    "streamed_events",
    "streamed_records",
    "write_frame",
    "write_json",
]
