-- One row per entity under review and a few of those related to it in each role, with how many there are.
with related as (
    select from_entity as entity, if(type = 'WORKS_AT', 'Works at', 'Parent') as role, to_entity as other
    from state.edges
    where {starts}
    union
    select to_entity, if(type = 'WORKS_AT', 'People', 'Subsidiaries'), from_entity
    from state.edges
    where {ends}
)

-- One that the sides have in common says the most, so it comes first.
select entity, role, other, count(*) over (partition by entity, role) as total
from (select *, count(*) over (partition by other) as sides from related)
qualify row_number() over (partition by entity, role order by sides desc, other) <= $limit
order by role, sides desc, other
