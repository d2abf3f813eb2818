"""The log goes to standard error."""

import logging
import os


def start_log(process: str = "") -> None:
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # journald has its own
    label = f"{process.replace('%', '%%')}: " if process else ""
    logging.basicConfig(level=logging.WARNING, format=f"{stamp}%(levelname)s {label}%(message)s")
    for package in ("daemon", "detectors", "storage"):
        logging.getLogger(package).setLevel(logging.INFO)
