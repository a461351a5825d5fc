-- One row per replaced record whose chain of successors ends where that of a given record does.
select record, successor, kind, entity_type, source, source_id, successor_id
from state.successors
where {are_ends} or successor in (select successor from state.successors where {are_replaced})
