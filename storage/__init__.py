"""The history: records, schema, migrations, queries and the outbox."""
