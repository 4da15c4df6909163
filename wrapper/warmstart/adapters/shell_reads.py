"""Recognises a shell command that can do nothing but read the files that it names, or our store."""

import re
import shlex

# No expansion, redirection or second command, but for a closing `| head`.
_WORD = r"""(?:'[^'\n]*'|"(?:[^"$`!\\\n]|\\[|.()bsw])*"|[\w./*:,+@%-]|\\ )+"""
_END = r"(?: 2>/dev/null| 2>&1)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?"
_COMMAND = re.compile(rf"({_WORD}(?: {_WORD})*){_END}")
LOOKUPS = ("search", "show", "list")
_LOOKUP = re.compile(rf"(agent|warmstart) (?:{'|'.join(LOOKUPS)})(?: {_WORD})*{_END}")
_OPTIONS = {
    "grep": r"-[rinlEFwohHcvI]+|-[ABCm]\d+",
    "head": r"-n?\d+",
    "tail": r"-n?\d+",
    "ls": r"-[1alrt]+",
    "cat": r"-n",
}
_LONGEST_COMMAND = 2000
_QUOTED_OR_FINAL_STAR = re.compile(r"""'[^']*'|"[^"]*"|/\*(?:\.md)?(?= |$)""")


def paths_read(command: str) -> list[str]:
    """The absolute paths that a plain `grep`, `head`, `tail`, `ls` or `cat` reads. Empty for any other command."""
    if len(command) > _LONGEST_COMMAND or not (match := _COMMAND.fullmatch(command.strip())):
        return []
    program, *words = shlex.split(match[1])
    # The shell could expand a star into other words, so only a path may have one, and only at its end.
    if program not in _OPTIONS or "*" in _QUOTED_OR_FINAL_STAR.sub("", match[1]):
        return []
    paths = _operands(program, words)
    if program == "grep" and paths:
        pattern = paths.pop(0)
        if "/*" in pattern:
            return []
    if not all(path.startswith("/") for path in paths):
        return []
    return paths


def program_looking_up(command: str) -> str:
    """The program, as typed, of a plain `PROGRAM search`, `show` or `list`. Empty for any other command."""
    match = _LOOKUP.fullmatch(command.strip()) if len(command) <= _LONGEST_COMMAND else None
    return match[1] if match else ""


def _operands(program: str, words: list[str]) -> list[str]:
    """The words that are not options. Empty if any option is not known to be harmless."""
    takes_number = ("-A", "-B", "-C", "-m") if program == "grep" else ("-n",)
    operands = []
    while words:
        word = words.pop(0)
        if word in takes_number and words and words[0].isdecimal():
            word += words.pop(0)
        if not word.startswith("-"):
            operands.append(word)
        elif not re.fullmatch(_OPTIONS[program], word):
            return []
    return operands
