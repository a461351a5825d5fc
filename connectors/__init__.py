"""Each connector turns a source into frames of raw records, and knows nothing of matching."""

from .buckets import FETCHED, prune_copies
from .extract import ACTIVITIES, CREATED, Extract
from .previews import files_taken, native_layouts, native_object, preview
from .registry import CONNECTORS
from .request import Request, Snapshot
from .salesforce.ids import long_ids
from .single_table import USUAL_NAMES
from .storage import ROW_GROUP, remove_finished_load, write_frame, write_json
from .streamed import roll_up_events, streamed_records, streamed_subjects, streamed_usage
from .stripe.objects import whose_ids
from .tables import DataFile, files_at, key, read_columns
from .tables.typed import as_text
from .tally import note_idle_exclusions
from .writers import writer_for
from .writing import WORDING, Field, Held, Values, Writer

__all__ = [
    "ACTIVITIES",
    "CONNECTORS",
    "CREATED",
    "FETCHED",
    "ROW_GROUP",
    "USUAL_NAMES",
    "WORDING",
    "DataFile",
    "Extract",
    "Field",
    "Held",
    "Request",
    "Snapshot",
    "Values",
    "Writer",
    "as_text",
    "files_at",
    "files_taken",
    "key",
    "long_ids",
    "native_layouts",
    "native_object",
    "note_idle_exclusions",
    "preview",
    "prune_copies",
    "read_columns",
    "remove_finished_load",
    "roll_up_events",
    "streamed_records",
    "streamed_subjects",
    "streamed_usage",
    "whose_ids",
    "write_frame",
    "write_json",
    "writer_for",
]
