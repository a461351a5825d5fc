"""Reading the graph: entities, look-ups and the change feed."""
