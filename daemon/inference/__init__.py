"""The shared detector process, which batches crops across cameras, and the way to it."""
