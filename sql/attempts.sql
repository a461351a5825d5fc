-- One row per run that was tried, and has ended. They are kept outside the graph, and come here as JSON.
select unnest(
    from_json(
        '{rows}',
        '[{{"started_at": "timestamp", "finished_at": "timestamp", "outcome": "text",
            "step": "text", "cause": "text", "run": "integer"}}]'
    ),
    recursive := true
)
