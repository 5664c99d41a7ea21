"""How often `opb compare --fail-on-regression` fails on equal systems, and what losses it finds, in simulation.

Documents have 9 tests on average, and each has its own pass rate around 85%. There are 3 families, 8 suites, 8 tags and
6 test types, so 25 slices. Two checkpoints each draw a tenth of the results anew, by document, so they are equal on
average and differ on about 5% of the tests.
"""

import numpy as np
import pyarrow

from opb.analysis.bootstrap import Resampling
from opb.analysis.gate import judge
from opb.analysis.verdicts import Verdicts

TRIALS = 1000, 200  # for equal systems, and for each loss
LOSSES = [("overall", 0), ("overall", 0.01), ("overall", 0.03), ("overall", 0.06), ("suite", 0.15), ("suite", 0.3)]


def fails(random, documents, where, loss, seed):
    document = np.repeat(np.arange(documents), 1 + random.geometric(1 / 8, documents))

    def flags(mean):
        return random.random(len(document)) < random.beta(4 * mean, 4 * (1 - mean), documents)[document]

    def some(*names):
        return random.choice(names, len(document))

    base = flags(0.85)
    before, after = (np.where(flags(0.1), flags(0.85), base) for _ in range(2))
    if loss:
        after &= ~(flags(loss / 0.85) & ((document % 8 == 0) | (where == "overall")))
    columns = {"page_id": document, "document": document, "suite": document % 8, "group": [None] * len(document)}
    columns |= {"family": some("text", "tables", "layout"), "test_type": some(*"abcdef"), "derivation": some("x")}
    table = pyarrow.table(columns | {"tags": [[tag] for tag in some(*"ghijklmn")]})
    verdicts = Verdicts(table, np.array([before, after]), np.ones((2, len(document)), bool))
    return any(change.is_worse for change in judge(verdicts, resampling=Resampling(1000, seed)))


def main():
    random = np.random.default_rng(0)
    print("| documents |", " | ".join(f"{where} -{100 * loss:g}" if loss else "equal" for where, loss in LOSSES), "|")
    for documents in (20, 50, 200, 1000):
        shares = (
            np.mean([fails(random, documents, where, loss, seed) for seed in range(TRIALS[loss > 0])])
            for where, loss in LOSSES
        )
        print(f"| {documents:,} |", " | ".join(f"{share:.1%}" for share in shares), "|", flush=True)


if __name__ == "__main__":
    main()
