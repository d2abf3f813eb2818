"""Switch changes under random faults: python -m benchmarks.faults

Run it as root, so that it can fill a small disk of its own. It exits with 1 if a promise is broken.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.support.fault_check import check
from tests.support.fault_run import FaultRun


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("changes", 1000), ("faults", 200), ("switches", 12), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        record = FaultRun(Path(folder), arguments.switches, arguments.seed).run(
            arguments.changes, arguments.faults
        )
    figures, problems = check(record)
    if problems:
        print(record.log, file=sys.stderr)
    for name, count in (*record.faults.items(), *figures.items()):
        print(f"{count:6} {name}")
    print(*problems, f"{len(problems):6} broken promises", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
