// Search by name, domain or e-mail
WITH 'acme' AS words
CALL db.index.fulltext.queryNodes('ukg_search', words) YIELD node, score
RETURN labels(node)[0] AS type, node.name AS name, node.rox_id AS rox_id
ORDER BY score DESC, name LIMIT 25
