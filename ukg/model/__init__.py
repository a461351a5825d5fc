"""What every part speaks of: a project, records, runs, kinds of attribute and word lists."""
