"""Pages a second through `Chat.ask` with 64 in flight, against an instant loopback server in another process.

python benchmarks/hosted.py [FOLDER OF ONE-PAGE PDFS]
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import instant_chat
import psutil
from PIL import Image

import opb
from opb.inference.call import Call
from opb.runs.records import Entry


def measure(title, system, pages, server):
    def cpu():
        family = [psutil.Process(), *psutil.Process().children()]
        return sum(sum(process.cpu_times()[:2]) for process in family if process.pid != server)

    def ask(page):
        for request in ("html", "blocks"):
            system.ask(page, Call(request, Entry(""), 600))

    ask(pages[0])
    began, cpu_before = time.perf_counter(), cpu()
    with ThreadPoolExecutor(64) as threads:
        list(threads.map(ask, pages))
    rate, each = len(pages) / (time.perf_counter() - began), 1000 * (cpu() - cpu_before) / len(pages)
    print(f"{title}: {len(pages)} pages, {rate:.0f} a second, {each:.1f} ms of CPU each")


def main():
    url, server = instant_chat.start()
    os.environ["BENCHMARK_KEY"] = "dummy"
    system = opb.system("gemini", base_url=url, key_env="BENCHMARK_KEY")
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.png"
        Image.linear_gradient("L").save(small)
        measure("small images", system, [small] * 500, server)
    for folder in sys.argv[1:]:
        measure("PDFs", system, sorted(Path(folder).rglob("*.pdf")), server)


if __name__ == "__main__":
    main()
