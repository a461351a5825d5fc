// Open questions
MATCH (left:Record)-[question:FEEDBACK_REQUIRED]->(right:Record)
WITH left, question, right ORDER BY question.score DESC LIMIT 50
RETURN left, question, right, question.reason AS reason,
  [path = (left)-[:RESOLVES_TO]->() | path] + [path = (right)-[:RESOLVES_TO]->() | path] AS entities
