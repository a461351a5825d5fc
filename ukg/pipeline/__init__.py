"""From extracts to a graph. `build.py` calls the steps in order, and each step has a package here."""
