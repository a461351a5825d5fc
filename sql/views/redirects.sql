-- One row per retired ID that leads to a live one.
select retired.rox_id as old_rox_id, live.rox_id, live.entity_type
from state.identities as retired
join state.identities as live on live.entity = retired.successor
where live.is_live
