-- One row per name that a record gives to an employer of the records in `theirs`.
select distinct lookup.name
from theirs
join state.members as people using (record)
join state.edges on edges.from_entity = people.entity and edges.type = 'WORKS_AT'
join state.members as companies on companies.entity = edges.to_entity
join lookup on lookup.record = companies.record
