"""Release 0.1.0 drew a PDF without the letters of a font that neither the file nor the machine had.

An answer from then stands if it has those letters. If not, it is an answer to another picture, and is asked again.
"""

import sys

import msgspec

from opb.inference.keys import PageToAsk
from opb.inference.replies import read_answer
from opb.inference.store import Store
from opb.runs.records import Entry
from opb.systems.contract import System

SHARE_READ = 1 / 3  # of the different letters. A weak parser reads more, and a guess at a blank page has fewer


def withdraw_if_unseen(store: Store, system: System, page: PageToAsk, stored: dict[str, Entry]) -> dict[str, Entry]:
    """Returns the page's entries as they then are. Answers that stand are marked, so a page is opened only once."""
    entries = {request: entry for request, entry in stored.items() if entry.may_lack_fonts}
    if not entries or system.is_sent_the_pdf:
        return stored
    from opb import fonts, pages  # slow to import, and today's answers have no need of them

    if not pages.is_pdf(page.file):
        return stored
    with pages.open_page(page.file) as opened:
        letters = fonts.borrowed_letters(opened)
    is_unseen = len(letters) > fonts.MAX_BLANK_LETTERS
    if is_unseen:
        written = msgspec.json.encode(read_answer(system, page.page_id, entries, 0).outputs).decode()
        is_unseen = len(letters.intersection(written)) < SHARE_READ * len(letters)
    for entry in entries.values():
        with store.lock(entry.key):
            if store.get(entry.key) != entry:  # another run has dealt with it
                continue
            if is_unseen:
                store.withdraw(entry)
            else:
                store.put(msgspec.structs.replace(entry, drawn_whole=True), durable=True)
    if is_unseen:
        print(f"opb: {page.page_id} is asked again: it lacked a font when it was answered", file=sys.stderr)
    return store.get_all(page.keys)
