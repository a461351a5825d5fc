// A company's full picture
WITH 'acme' AS words
CALL db.index.fulltext.queryNodes('ukg_search', words) YIELD node, score
WITH node, score WHERE node:Company
WITH node AS company ORDER BY score DESC LIMIT 1
CALL (company) {
  MATCH path = (company)-[*0..1]-() RETURN path
  UNION
  MATCH path = (company)<-[:WORKS_AT]-(:Person)<-[:RESOLVES_TO|RAISED_BY]-() RETURN path
}
RETURN path LIMIT 300
