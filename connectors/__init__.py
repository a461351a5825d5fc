"""Each connector turns a source into frames of raw records, and knows nothing of matching."""

from .durable import remove_finished_load, write_frame, write_json
from .extract import Extract
from .registry import CONNECTORS
from .request import Request, Snapshot
from .salesforce.ids import long_ids
from .streamed import roll_up_events, streamed_records, streamed_subjects, streamed_usage
from .survey import native_object, preview
from .table import USUAL_NAMES
from .tables import DataFile, files_at, key, read_columns

__all__ = [
    "CONNECTORS",
    "USUAL_NAMES",
    "DataFile",
    "Extract",
    "Request",
    "Snapshot",
    "files_at",
    "key",
    "long_ids",
    "native_object",
    "preview",
    "read_columns",
    "remove_finished_load",
    "roll_up_events",
    "streamed_records",
    "streamed_subjects",
    "streamed_usage",
    "write_frame",
    "write_json",
]
