// Also known as
WITH 'ROX_ID' AS rox_id
MATCH (entity:Company|Person {rox_id: rox_id})<-[:RESOLVES_TO]-(record:Record)
WHERE record.name <> entity.name
WITH entity, record ORDER BY record.source
RETURN entity.name AS name, record.name AS also_known_as, collect(DISTINCT record.source) AS sources
ORDER BY also_known_as
