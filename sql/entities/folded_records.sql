-- One row per record, with some of its values and all its further ones as one text, in lower case and without accents.
select
    record,
    entity_type,
    strip_accents(lower(concat_ws(' ', {columns}, array_to_string([more.value for more in more_values], ' ')))) as value
from lookup
