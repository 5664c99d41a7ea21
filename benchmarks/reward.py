"""Time `opb.unit_test_reward` on real outputs, in one process for each core.

    python benchmarks/reward.py DATASET RUN [RUN ...]

DATASET holds gold/, and each RUN holds predictions/<page id>.md. The RUNs stand for a model's completions of one page:
each is read for the first time, and all but the first meet tests that are already prepared.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from opb.reward import unit_test_reward


def timed(files: list[Path], dataset: Path) -> float:
    completions = [file.read_text(encoding="utf-8") for file in files]
    gold = [dataset / "gold" / f"{file.stem}.json" for file in files]
    started = time.process_time()
    unit_test_reward(completions, gold)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    args = parser.parse_args()

    files = sorted((file for run in args.runs for file in (run / "predictions").glob("*.md")), key=lambda it: it.name)
    pages = sorted({file.stem for file in files})
    parts = [set(pages[part :: args.processes]) for part in range(args.processes)]
    started = time.perf_counter()
    with ProcessPoolExecutor(args.processes) as pool:
        jobs = [pool.submit(timed, [file for file in files if file.stem in part], args.dataset) for part in parts]
        cpu = sum(job.result() for job in jobs)
    wall = time.perf_counter() - started
    print(f"{len(files):,} outputs: {len(files) / wall:,.0f} a second, {len(files) / cpu:,.0f} a CPU second")


if __name__ == "__main__":
    main()
