// A record's entity
WITH '' AS wanted  // its ID in its source; left empty, it takes an example
CALL (wanted) {
  MATCH (record:Record {source_id: wanted}) RETURN record
  UNION
  MATCH (record:Record)-[:RESOLVES_TO]->() WHERE wanted = '' RETURN record LIMIT 1
}
MATCH (record)-[:RESOLVES_TO]->(entity)
RETURN record.source AS source, record.source_id AS source_id, labels(entity)[0] AS type, entity.ukg_caption AS name,
  entity.rox_id AS rox_id
