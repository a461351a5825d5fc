// Open questions
MATCH (left:Record)-[question:FEEDBACK_REQUIRED]->(right:Record)
WITH question ORDER BY question.score DESC
WITH count(*) AS open, collect(question)[..1000] AS first
UNWIND first AS question
WITH question, startNode(question) AS left, endNode(question) AS right, size(first) + ' of ' + open AS shown
RETURN left, question, right, question.reason AS reason, shown,
  [path = (left)-[:RESOLVES_TO]->() | path] + [path = (right)-[:RESOLVES_TO]->() | path] AS entities
