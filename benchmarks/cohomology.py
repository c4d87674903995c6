"""The CPU time of one line bundle's cohomology, over all bundles and sums of two in a table of models.

python benchmarks/cohomology.py 5302 models.csv
"""

import json
import sys
import time
from collections import Counter
from itertools import combinations

import pandas as pd

import branewalk


def main(cicy: int, table: str) -> None:
    bundles = []
    for model in map(json.loads, pd.read_csv(table)["bundles"]):
        sums = ([x + y for x, y in zip(a, b, strict=True)] for a, b in combinations(model, 2))
        bundles += map(tuple, [*model, *sums])
    distinct = list(dict.fromkeys(bundles))
    branewalk.line_bundle_cohomology([-3, 3], configuration=[[2, 3], [2, 3]])  # loads the compiled code
    start = time.process_time()
    statuses = Counter(branewalk.line_bundle_cohomology(k, cicy=cicy).status for k in distinct)
    seconds = time.process_time() - start
    print(
        f"{len(distinct):,} distinct bundles of {len(bundles):,}: {1000 * seconds / len(distinct):.3f} ms each"
    )
    print(dict(statuses))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
