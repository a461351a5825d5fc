-- One row per activity of an entity and date that it has, the latest first. `place` says which of its dates.
with moments as (
    select activity, columns('{columns}'), unnest([{moments}], recursive := true)
    from state.activities
    where company_entity = $entity or person_entity = $entity
),

dated as (
    from moments
    where "at" is not null
    -- That it was updated says nothing more on a day on which it was opened or closed.
    qualify place <> $updated or count(*) over (partition by activity, "at"::date) = 1
)

select * exclude (activity), count(*) over () as total
from dated
order by "at" desc, place desc, source, source_id
limit $limit offset $offset
