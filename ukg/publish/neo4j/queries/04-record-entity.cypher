// A record's entity
WITH 'salesforce' AS source, 'SOURCE_ID' AS source_id
MATCH (:Record {source: source, source_id: source_id})-[:RESOLVES_TO]->(entity)
RETURN labels(entity)[0] AS type, entity.name AS name, entity.rox_id AS rox_id
