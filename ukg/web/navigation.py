"""The pages that the frame links to. A section opens at its first page, and shows its pages as tabs."""

SECTIONS = {
    "Review": {
        "/review": "Questions",
        "/review/table": "Table",
        "/review/patterns": "Patterns",
        "/review/suggestions": "Suggestions",
        "/review/audit": "Audit",
        "/decisions": "Decisions",
    },
    "Customers": {"/search": "Search", "/duplicates": "Duplicates", "/leads": "Unmatched leads"},
    "Overview": {"/overview": "Overview"},
    "API": {"/api": "API"},
}
# Pages that are reached from a section, and have no tab.
WITHIN = {"entities": "Customers", "compare": "Customers"}


def place_of(path: str) -> tuple[str | None, str | None]:
    """The section and the tab that a page is on or under."""
    tabs = [
        (len(tab), name, tab) for name, each in SECTIONS.items() for tab in each if f"{path}/".startswith(f"{tab}/")
    ]
    return max(tabs)[1:] if tabs else (WITHIN.get(path.partition("/")[2].partition("/")[0]), None)
