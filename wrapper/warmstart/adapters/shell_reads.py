"""Recognises a shell command that can do nothing but read the files that it names."""

import re
import shlex

# No expansion, redirection or second command, but for a closing `| head`.
_WORD = r"""(?:'[^'\n]*'|"(?:[^"$`!\\\n]|\\[|.()bsw])*"|[\w./*:,+@%-]|\\ )+"""
_COMMAND = re.compile(rf"({_WORD}(?: {_WORD})*)(?: 2>/dev/null)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?")
_OPTIONS = {
    "grep": r"-[rinlEFwohHcvI]+|-[ABCm]\d+",
    "head": r"-n?\d+",
    "tail": r"-n?\d+",
    "ls": r"-[1alrt]+",
    "cat": r"-n",
}


def paths_read(command: str) -> list[str]:
    """Empty for any other command."""
    if len(command) > 2000 or not (match := _COMMAND.fullmatch(command.strip())):
        return []
    program, *words = shlex.split(match[1])
    operands = []
    while words and program in _OPTIONS:
        word = words.pop(0)
        if words and words[0].isdecimal() and word in (("-A", "-B", "-C", "-m") if program == "grep" else ("-n",)):
            word += words.pop(0)
        if not word.startswith("-"):
            operands.append(word)
        elif not re.fullmatch(_OPTIONS[program], word):
            return []
    # The shell could expand a star into other words, so only a path may have one, and only at its end.
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|/\*(?:\.md)?(?= |$)""", "", match[1])
    paths = operands[program == "grep" :]
    is_plain = "*" not in unquoted and not (program == "grep" and operands[:1] and "/*" in operands[0])
    return paths if is_plain and all(path.startswith("/") for path in paths) else []
