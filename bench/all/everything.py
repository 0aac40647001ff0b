"""Times each case beside its fastest peer or a baseline, and lists them by how far they are from their targets, the
worst first."""

import argparse
import math
import sys
import warnings
from fnmatch import fnmatchcase

import library_cases
import sensor_cases
import table_cases
import traffic_cases
from timing import WORK, Case, Failure

MODULES = [traffic_cases, sensor_cases, table_cases, library_cases]
HEADER = f"{'case':38}{'seconds':>9}{'peak MB':>9}{'speed':>9}{'target':>8}  against"


def run(case: Case) -> tuple[float, str]:
    """Returns the share of its target that the case reaches, and its line."""
    try:
        ours = case.ours()
        others = sorted((job().seconds, name) for name, job in case.against.items())
    except Failure as failure:
        return 0, f"{case.name:38}failed: {failure}"
    line = f"{case.name:38}{ours.seconds:9.4f}{f'{ours.megabytes:.0f}' if ours.megabytes else '':>9}"
    if not others:
        return math.inf, line
    seconds, name = others[0]
    speed = seconds / ours.seconds
    return speed / case.target, f"{line}{speed:8.2f}x{case.target:7g}x  {name}, {seconds:.4f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="names of cases, such as 'fit:forest/*' or '*/wide'")
    parser.add_argument("--list", action="store_true", help="only print the names")
    arguments = parser.parse_args()
    every = [case for module in MODULES for case in module.cases()]
    for pattern in arguments.patterns:
        if not any(fnmatchcase(case.name, pattern) for case in every):
            parser.error(f"no case matches '{pattern}'; --list names them")
    chosen = [case for case in every if any(fnmatchcase(case.name, pattern) for pattern in arguments.patterns)]
    if arguments.list:
        print("\n".join(case.name for case in chosen))
        return

    warnings.simplefilter("ignore")
    WORK.mkdir(parents=True, exist_ok=True)
    results = []
    for case in chosen:
        results.append(run(case))
        print(f"[{len(results)}/{len(chosen)}] {results[-1][1]}", file=sys.stderr, flush=True)
    print(HEADER, *(line for _, line in sorted(results)), sep="\n")
    print(f"{sum(share < 1 for share, _ in results)} of {len(results)} cases are short of their targets.")
    sys.exit(any(share == 0 for share, _ in results))


if __name__ == "__main__":
    main()
