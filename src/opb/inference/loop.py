"""Ask for many pages at once, stop when the system is at fault, and keep what is on its way when interrupted."""

import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

from opb.errors import OpbError
from opb.inference.asker import Asked, Asker
from opb.inference.doubts import FEW, MOST_IN_A_ROW, Doubt, Doubts
from opb.inference.keys import PageToAsk
from opb.inference.workers import end_workers

Finished = Callable[[PageToAsk, Doubt | None], None]  # told of a page, with its failure if it has one


def ask_pages(asker: Asker, pages: Sequence[PageToAsk], known_good: PageToAsk | None, finished: Finished) -> None:
    """Afterwards every page has an answer, or a failure that is its own. `known_good` was answered before."""
    doubts, waiting = Doubts(asker.store, known_good), deque(pages)
    asker.has_answered = known_good is not None
    running: set[Future[list[Asked]]] = set()
    chance = random.Random(0)

    def next_batch() -> list[PageToAsk]:
        if doubts.in_a_row > FEW:  # neighbours fail alike, so try elsewhere
            waiting.rotate(chance.randrange(len(waiting)))
        return [waiting.popleft() for _ in range(min(asker.system.pages_at_once(), len(waiting)))]

    def take(asked: Asked) -> None:
        if asked.success_sent_at is not None:
            doubts.succeeded(asked.success_sent_at)
            doubts.known_good = asked.page
        if asked.doubt is None or doubts.add(asked.doubt):
            finished(asked.page, asked.doubt)

    try:
        with _threads(asker) as start:
            while waiting or running or doubts.open:
                while waiting and len(running) < asker.workers and doubts.in_a_row < MOST_IN_A_ROW:
                    running.add(start(next_batch()))
                if not running:
                    _check_system(asker, doubts)
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    running.remove(future)
                    for asked in future.result():
                        take(asked)
                if asker.stopping.is_set():
                    waiting.clear()
                counted, again = doubts.resolve()
                waiting.extend(again)
                for doubt in counted:
                    finished(doubt.page, doubt)
    except BaseException as error:
        for future in running:  # they have ended by now
            for asked in [] if future.cancelled() or future.exception() else future.result():
                take(asked)
        doubts.leave_open()
        last = doubts.open[-1].failure if doubts.open else asker.last_failure
        if isinstance(error, OpbError) and last and last.message not in str(error):
            raise OpbError(f"{error}\nThe last failure before that: {last.message}") from error
        raise


def ask_page(asker: Asker, page: PageToAsk) -> None:
    """One page cannot show whose fault a failure is, so that is kept only if it may have been paid for."""
    with _threads(asker) as start:
        for asked in start([page]).result():
            if asked.doubt:
                warn(asked.doubt.traceback)


def warn(text: str) -> None:
    with suppress(OSError):  # the terminal may have been closed
        print(text, end="", file=sys.stderr, flush=True)


def _check_system(asker: Asker, doubts: Doubts) -> None:
    """No other page is there to show whether the system works: make a call that must succeed if it does."""
    if not doubts.are_plainly_the_pages():
        good, only_replies = doubts.known_good, all(doubt.is_a_reply for doubt in doubts.open)
        if good and asker.system.runs_on != "vendor":
            works = asker.trial(good.file, next(iter(good.keys))) is not None
        else:  # a paid page is never bought twice
            works = bool(good or only_replies) and _reads_a_line(asker, next(iter(doubts.open[-1].page.keys)))
        if not works:
            raise doubts.blame(asker.system.name)
    doubts.succeeded(time.monotonic())


def _reads_a_line(asker: Asker, request: str) -> bool:
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (400, 100), "white")
    ImageDraw.Draw(picture).text((20, 30), "This is a test page.", "black", font_size=32)
    with tempfile.TemporaryDirectory(prefix="opb-") as folder:
        picture.save(file := Path(folder, "page.png"))
        return asker.trial(file, request) is not None


@contextmanager
def _threads(asker: Asker) -> Iterator[Callable[[list[PageToAsk]], Future[list[Asked]]]]:
    """Yields a function that starts a batch. Whatever ends the block, calls in flight are awaited and stored."""
    pool = ThreadPoolExecutor(asker.workers)

    def start(batch: list[PageToAsk]) -> Future[list[Asked]]:
        if not asker.system.in_process:
            return pool.submit(asker.ask, batch)
        future: Future[list[Asked]] = Future()  # in the caller's thread, whose settings a model may rely on
        future.set_result(asker.ask(batch))
        return future

    with _ending_gently(asker.stopping):
        try:
            yield start
        except KeyboardInterrupt:
            asker.stopping.set()
            if asker.system.runs_on == "local":
                end_workers()
            else:
                warn("opb: keeping the answers that are on their way; Ctrl-C again gives them up\n")
            raise
        finally:
            asker.stopping.set()
            _wait_for_calls(pool)


@contextmanager
def _ending_gently(stopping: threading.Event) -> Iterator[None]:
    """Being terminated, or losing the terminal, acts as a first Ctrl-C however often it is signalled."""

    def interrupt(*_: object) -> None:
        if not stopping.is_set():
            stopping.set()
            raise KeyboardInterrupt

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    usual = (signal.SIG_DFL, signal.default_int_handler)  # not `nohup`'s, nor a program's own
    before = {number: signal.signal(number, interrupt) for number in numbers if signal.getsignal(number) in usual}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _wait_for_calls(pool: ThreadPoolExecutor) -> None:
    """A call in flight is paid for, so its answer is worth the wait. Launchers may pass one Ctrl-C on twice."""
    started = time.monotonic()
    while True:
        try:
            return pool.shutdown(cancel_futures=True)
        except KeyboardInterrupt:
            if time.monotonic() - started > 0.5:
                if hasattr(sys, "ps1") or "IPython" in sys.modules:
                    raise  # a notebook lives on, and so do the calls
                os._exit(130)
