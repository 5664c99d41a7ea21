"""Where `model.py` finds the grammar of a reply."""

from opb.document.grammars import Grammar as Grammar
