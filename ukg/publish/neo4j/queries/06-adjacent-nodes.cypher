// Adjacent nodes
WITH 'ROX_ID' AS rox_id
MATCH (entity:Company|Person {rox_id: rox_id})-[edge]-(neighbour)
RETURN entity, edge, neighbour LIMIT 300
