-- One row per record that has each of the words in a telling value, whatever their accents. The shortest come first.
select record
from lookup
where {holds} and list_contains($types, entity_type)
order by length(concat({values})), record
limit $limit
