-- One row per record, of a few, that joined or left the given records' entities after a run.
with entities as (
    select entity from state.members where {given}
)

select source, source_id, 'joined' as move
from state.members
where from_run > $run and entity in (from entities)
union all
select source, source_id, 'left'
from state.past_members
where $with_leavers and to_run > $run and entity in (from entities)
order by all
limit 10
