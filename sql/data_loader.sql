-- One row per record of a Salesforce object that can be updated, which a converted Lead cannot.
select source_id as "Id", rox_id as "{field}"
from state.members
join state.identities using (entity)
anti join state.successors using (record)
where source = '{source}' and object = '{object}'
order by source_id
