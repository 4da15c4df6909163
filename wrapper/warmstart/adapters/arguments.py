"""Splits a command line into options and positionals as its CLI would, given how many values each flag takes."""

from __future__ import annotations

NONE, ONE, OPTIONAL, MANY = "none", "one", "optional", "many"


class Option:
    """Occupies `args[start:end]`. `value` is its first value, or None."""

    def __init__(self, name: str, value: str | None, start: int, end: int) -> None:
        self.name, self.value, self.start, self.end = name, value, start, end


class Arguments:
    def __init__(self, args: list[str], arities: dict[str, str]) -> None:
        self.args, self._arities = args, arities
        self.options: list[Option] = []
        self.positionals: list[int] = []
        self.options_end = len(args)
        self.is_certain = True
        """False after an unknown flag that may own the next word, or a flag that lacks its value."""
        index = 0
        while index < len(args):
            if args[index] == "--":
                self.options_end = index
                self.positionals += range(index + 1, len(args))
                break
            if _is_flag(args[index]):
                index = self._read_flags(index)
            else:
                self.positionals.append(index)
                index += 1

    def named(self, *names: str) -> list[Option]:
        return [option for option in self.options if option.name in names]

    def last_value(self, *names: str) -> str:
        found = self.named(*names)
        return found[-1].value or "" if found else ""

    def bare_words(self) -> list[str]:
        """The positionals that could be subcommands."""
        return [self.args[index] for index in self.positionals if index < self.options_end]

    def _read_flags(self, index: int) -> int:
        word = self.args[index]
        if word.startswith("--"):
            name, equals, attached = word.partition("=")
            return self._read_values(name, attached if equals else None, index)
        for position in range(1, len(word) - 1):
            name = f"-{word[position]}"
            if self._arities.get(name, NONE) != NONE:
                return self._read_values(name, word[position + 1 :].removeprefix("="), index)
            self.options.append(Option(name, None, index, index + 1))
        return self._read_values(f"-{word[-1]}", None, index)

    def _read_values(self, name: str, attached: str | None, index: int) -> int:
        arity, end = self._arities.get(name), index + 1
        if attached is None:
            if arity in (ONE, MANY):
                self.is_certain &= end < len(self.args)
                end = min(end + 1, len(self.args))
            elif arity == OPTIONAL and self._is_value(end):
                end += 1
            elif arity is None and self._is_value(end):
                self.is_certain = False
            while arity == MANY and self._is_value(end):
                end += 1
        self.options.append(Option(name, self.args[index + 1] if end > index + 1 else attached, index, end))
        return end

    def _is_value(self, index: int) -> bool:
        return index < len(self.args) and not _is_flag(self.args[index])


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def arities(**flags_by_arity: str) -> dict[str, str]:
    return {flag: arity for arity, flags in flags_by_arity.items() for flag in flags.split()}
