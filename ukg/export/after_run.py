"""The `exports:` of ukg.yaml."""

from ukg.project import Project
from ukg.settings import Settings
from ukg.store import read_graph, sql_text

from .tables import export_tables, write_files

SALESFORCE_OBJECTS = ("Account", "Contact", "Lead")


def write_exports(project: Project, settings: Settings) -> None:
    for export in settings.exports:
        folder = project.folder / export.to
        with read_graph(project) as graph:
            if export.tables or not export.data_loader:
                export_tables(project, graph, export.tables, folder, export.format)
            if export.data_loader:
                queries = {
                    f"{name}_update": sql_text("data_loader").format(
                        source=export.data_loader, object=name, field=export.field
                    )
                    for name in SALESFORCE_OBJECTS
                }
                write_files(project, graph, queries, folder, "csv")
