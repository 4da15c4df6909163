"""Splits a command line into options and positionals as its CLI would, given how many values each flag takes."""

from __future__ import annotations

# How many values a flag takes.
NONE = "none"
ONE = "one"
OPTIONAL = "optional"
MANY = "many"


class Option:
    """A flag with its values. It occupies `args[start:end]`."""

    def __init__(self, name: str, value: str | None, start: int, end: int) -> None:
        self.name = name
        self.value = value
        """The first value, or None."""
        self.start = start
        self.end = end


class Arguments:
    def __init__(self, args: list[str], arities: dict[str, str]) -> None:
        self.args = args
        self._arities = arities
        self.options: list[Option] = []
        self.positionals: list[int] = []
        """Indexes into `args`."""
        self.options_end = len(args)
        """The index of `--`, if there is one."""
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
        """The value of the last option with one of these names. Empty if there is none."""
        options = self.named(*names)
        if not options:
            return ""
        return options[-1].value or ""

    def bare_words(self) -> list[str]:
        """The positionals that come before `--`."""
        return [self.args[index] for index in self.positionals if index < self.options_end]

    def possible_subcommands(self) -> list[str]:
        """The first bare word. If that may really be the value of an unknown flag, all of them."""
        words = self.bare_words()
        return words[:1] if self.is_certain else words

    def _read_flags(self, index: int) -> int:
        """Reads a long flag, or a cluster of short ones such as `-pc`. Returns the index of the next unread word."""
        word = self.args[index]
        name, equals, attached = word.partition("=")
        if word.startswith("--") or name in self._arities:  # A short flag can have several letters.
            return self._read_values(name, attached if equals else None, index)
        for position in range(1, len(word) - 1):
            name = f"-{word[position]}"
            if self._arities.get(name, NONE) != NONE:
                return self._read_values(name, word[position + 1 :].removeprefix("="), index)
            self.options.append(Option(name, None, index, index + 1))
        return self._read_values(f"-{word[-1]}", None, index)

    def _read_values(self, name: str, attached: str | None, index: int) -> int:
        """Adds the option at `index`, and returns its end. `attached` is a value in the flag's own word."""
        end = index + 1
        if attached is not None:
            self.options.append(Option(name, attached, index, end))
            return end
        arity = self._arities.get(name)
        if arity in (ONE, MANY):
            if end < len(self.args):
                end += 1
            else:
                self.is_certain = False
        elif arity == OPTIONAL and self._is_value(end):
            end += 1
        elif arity is None and self._is_value(end):
            self.is_certain = False
        while arity == MANY and self._is_value(end):
            end += 1
        value = self.args[index + 1] if end > index + 1 else None
        self.options.append(Option(name, value, index, end))
        return end

    def _is_value(self, index: int) -> bool:
        return index < len(self.args) and not _is_flag(self.args[index])


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def arities(**flags_by_arity: str) -> dict[str, str]:
    """Each flag's arity, given the flags of each arity as words: `arities(one="-m --model", none="-p")`."""
    return {flag: arity for arity, flags in flags_by_arity.items() for flag in flags.split()}
