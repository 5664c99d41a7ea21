"""Where the tests of vendors' packages find the rule for loops."""

from opb.document.loops import is_looping as is_looping
