// The company tree
WITH 'acme' AS words
CALL db.index.fulltext.queryNodes('ukg_search', words) YIELD node, score
WITH node, score WHERE node:Company
WITH node AS company ORDER BY score DESC LIMIT 1
MATCH (company)-[:SUBSIDIARY_OF*0..10]-(relative:Company)
WITH DISTINCT relative
MATCH path = (relative)-[:SUBSIDIARY_OF*0..1]->()
RETURN path LIMIT 300
