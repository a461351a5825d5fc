-- One row per record, of a few, that joined or left the given records' entities after a run.
-- Moves that only applied decisions are left out: the log tells of those, and knows which were undone.
with entities as (
    select entity from state.members where {given}
),

decided as (
    select run from runs where run > $run and kind = 'decision'
)

select source, source_id, 'joined' as move
from state.members
where from_run > $run and from_run not in (from decided) and entity in (from entities)
union all
select source, source_id, 'left'
from state.past_members
where to_run > $run and to_run not in (from decided) and entity in (from entities)
order by all
limit 10
