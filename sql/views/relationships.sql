-- One row per edge and source. An edge from an activity starts at its `activity_id`.
with from_activities as (
    select activity_type || ':' || source || ':' || source_id as from_id, * from state.activities
),

edges as (
    select type, rox_id as from_id, to_entity, source, is_primary
    from state.edges
    join state.identities on entity = from_entity
    union all
    select 'CONCERNS', from_id, company_entity, source, true from from_activities where activity_type in {CONCERNS}
    union all
    select 'RAISED_BY', from_id, person_entity, source, true from from_activities where activity_type in {RAISED_BY}
)

select type, from_id, rox_id as to_id, source, is_primary
from edges
join state.identities on entity = to_entity
