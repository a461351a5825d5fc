// Adjacent nodes
WITH '' AS wanted  // a name, domain or ID; left empty, it takes an example
MATCH (entity:Company|Person)<-[:RESOLVES_TO]-(known:Record)
WITH wanted, entity, known, CASE
  WHEN wanted = '' THEN entity:Company
  WHEN toLower(wanted) IN [toLower(entity.name), toLower(entity.rox_id), entity.domain, entity.email] THEN 2
  WHEN toLower(wanted) IN [toLower(known.name), toLower(known.source_id), known.domain, known.email] THEN 1
END AS fit WHERE fit IS NOT NULL
WITH wanted, entity, max(fit) AS fit, count(known) AS records ORDER BY records DESC, entity.name
WITH wanted, fit, collect(entity) AS found ORDER BY fit DESC LIMIT 1
UNWIND CASE wanted WHEN '' THEN found[..1] ELSE found END AS entity
MATCH path = (entity)--()
WITH count(*) AS paths, collect(path)[..2000] AS first
UNWIND first AS path
RETURN path, size(first) + ' of ' + paths AS shown
