-- One row per record that is new, gone, or in another entity: the outer join to the previous graph.
--   previous, present   record and entity
select record, previous.entity as old_entity, present.entity
from previous
full join present using (record)
where previous.entity is distinct from present.entity
