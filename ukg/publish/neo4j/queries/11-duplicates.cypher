// Records that their source should merge away
MATCH (duplicate:Record)-[:RESOLVES_TO]->(entity)<-[:RESOLVES_TO]-(master:Record)
WHERE duplicate.duplicate_reason <> 'The duplicate was converted'  // such a lead is merged already
  AND master.duplicate_reason IS NULL AND master.source = duplicate.source
RETURN duplicate.source AS source, entity.ukg_caption AS name, master.source_id AS master_id,
  duplicate.source_id AS duplicate_id, duplicate.duplicate_reason AS reason
ORDER BY source, name
