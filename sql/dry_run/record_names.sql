-- One row per record of either graph, with its name.
select entity_type, source, source_id, arg_min(name, age) as name
from (
    select entity_type, source, source_id, coalesce({new}) as name, 0 as age from lookup
    union all
    select entity_type, source, source_id, coalesce({old}), 1 from before.lookup
)
group by entity_type, source, source_id
