import argparse
import importlib

import pytest

from opb.cli import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_an_example_that_the_command_takes(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    words = capsys.readouterr().out.rpartition("example: opb")[2].split()
    parser = argparse.ArgumentParser()
    importlib.import_module(f"opb.commands.{name}").arguments(parser)
    assert words[0] == name and parser.parse_known_args(words[1:])[1] == []
