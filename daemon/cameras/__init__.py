"""A worker process for each camera: stream, lazy decoding, view check, crops."""
