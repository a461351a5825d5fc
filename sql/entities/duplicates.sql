-- One row per duplicate: companies first, and then those on which most hangs.
from duplicates
order by
    entity_type <> 'company',
    duplicate_activities + duplicate_people desc,
    list_position($sources, source),
    rox_id,
    duplicate_id
