"""The code blocks and commands of the manual's pages."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each `violencezoo` command, apart from usage lines with optional parts."""
    lines = re.findall(r"\bviolencezoo (.*)", "".join(blocks(page, "sh|bash")).replace("\\\n", ""))
    return [shlex.split(line, comments=True) for line in lines if "[--" not in line]
