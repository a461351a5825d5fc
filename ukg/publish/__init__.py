"""The copies of the graph that users read elsewhere: files and Neo4j."""
