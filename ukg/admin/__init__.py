"""Looking after a project: starting, importing, serving, backing up, going back, renaming and erasing."""
