"""Alembic's entry point. `storage.database.migrate` passes the connection."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="bladewatch_version",
    transactional_ddl=True,
)
context.run_migrations()
