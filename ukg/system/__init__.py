"""What any program needs, and ukg has to spell out: time, files, the terminal, threads and DuckDB."""
