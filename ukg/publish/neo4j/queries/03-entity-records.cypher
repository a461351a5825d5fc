// An entity's records
WITH 'ROX_ID' AS rox_id
MATCH (entity:Company|Person {rox_id: rox_id})<-[link:RESOLVES_TO]-(record:Record)
RETURN record.source AS source, record.source_id AS source_id, record.name AS name,
  link.method AS method, link.score AS score
ORDER BY source, source_id
