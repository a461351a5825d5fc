// Search by name, domain or e-mail
WITH '' AS words  // left empty, it lists some
MATCH (entity:Company|Person)<-[:RESOLVES_TO]-(record:Record)
WHERE any(text IN [entity.ukg_caption, entity.domain, record.name, record.domain, record.email]
  WHERE toLower(text) CONTAINS toLower(words))
WITH DISTINCT entity ORDER BY labels(entity)[0], entity.name
WITH count(*) AS found, collect(entity)[..100] AS first
UNWIND first AS entity
RETURN labels(entity)[0] AS type, entity.ukg_caption AS name, entity.rox_id AS rox_id, size(first) + ' of ' + found AS shown
