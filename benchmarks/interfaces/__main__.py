"""Every command, route and output, at a usual size and at ten times it: python -m benchmarks.interfaces"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.interfaces import outputs, pictures, site

PARTS = {"site": site.measure, "pictures": pictures.measure, "outputs": outputs.measure}
SCALES = (1, 10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    for part in parser.parse_args().only or PARTS:
        seconds = defaultdict(list)
        for scale in SCALES:
            with tempfile.TemporaryDirectory() as folder:
                for name, taken in PARTS[part](Path(folder), scale):
                    seconds[name].append(taken)
        print(f"{part:60}", *(f"{scale:>8}x" for scale in SCALES))
        for name, taken in seconds.items():
            print(f"  {name:58}", *(f"{one:7.3f} s" for one in taken), flush=True)


main()
