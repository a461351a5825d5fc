"""Records as they arrive: each batch is logged, built into the graph, and answered with its rox_ids."""
