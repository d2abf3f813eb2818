"""Times one piece of work, or one run of a command."""

import subprocess
import time

from tests.support.site import COMMAND


def timed(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def command(folder, words, *more, **options):
    """Its name, and its seconds from the start of the process to the end."""
    whole = [*COMMAND, *words.split(), *map(str, more)]
    return words, timed(subprocess.run, whole, cwd=folder, stdout=subprocess.DEVNULL, check=True, **options)
