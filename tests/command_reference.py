"""Write docs/commands.md from the commands themselves: make docs"""

import argparse
from pathlib import Path

from leafcam.cli import parser_for

PAGE = Path(__file__).parents[1] / "docs/commands.md"
HEAD = """# Commands

<!-- Written by `make docs`. Change the commands, not this page. -->

`leafcam COMMAND --help` says the same.
"""


def command_reference():
    (commands,) = (action.choices for action in parser_for([])._actions if action.dest == "command")
    return HEAD + "".join(section(name, parser) for name, parser in commands.items())


def section(name, parser):
    rows = [row(action) for action in parser._actions if action.dest != "help" and action.help != argparse.SUPPRESS]
    return f"\n## {name}\n\n{parser.description}\n\n| Argument | Meaning |\n|---|---|\n" + "".join(rows)


def row(action):
    value = action.metavar or (", ".join(action.choices) if action.choices else action.dest.upper())
    value = "" if action.nargs == 0 else value + "..." * (action.nargs in ("+", "*"))
    meaning = ((action.help or "") % vars(action)).replace("<", "&lt;").replace("|", "\\|")
    needed = " (needed)" * bool(action.required and action.option_strings)
    return f"| `{' '.join([*action.option_strings[:1], value]).strip()}`{needed} | {meaning} |\n"


if __name__ == "__main__":
    PAGE.write_text(command_reference(), encoding="utf-8")
