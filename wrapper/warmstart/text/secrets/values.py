"""What a value looks like: a word, a name in code, a stand-in, or something that nobody would say."""

import re
from itertools import pairwise

from warmstart.text.patterns import deferred

_PART = deferred(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]")
_STAND_IN = deferred(
    r"\$\{[A-Za-z_][\w.]*(?:[:?-].*)?\}|\$\{\{.*|\$\([a-z][a-z_-]+(?:[ )].*)?|\{\{.*\}\}|#?\{[a-z_][\w.\[\]'\"]*\}"
    r"|%\(?[a-z_]*\)?s|%[A-Z_]+%"
    r"|\$(?:env:)?(?:[A-Z_][A-Z_]+\d?|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]{2,})+|\d)|:[a-z_]+|<[\w -]+>|\[[A-Za-z_ -]+\]|\?"
    r"|(?i:(?:your|my)[_-][a-z_-]+|[a-z_-]+[_-]here|(?:[a-z_]{1,12}[_-]){0,3}(?:[x*•]{3,}|\.{3}|…))"
)
_KEYWORDS = frozenset(
    """
    true false none null nil undefined yes no on off str string bytes int bool boolean any text varchar required
    optional empty blank missing unknown hidden redacted todo tbd include omit default auto await new self
    """.split()
)
_CODE = deferred(r"[&*@!]?\$?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?(?P<call>[(\[<].*)?")
_PATH = deferred(r"(?:~|\.\.?|\$\w+)?/[a-z.][\w./-]*|[\w./-]+\.[a-z]{2,4}(?::\d+)*|[a-z][a-z+]{1,15}://.*")
_DESCRIBES = deferred(
    r"(?i)[a-z]+(?:ed|ing|ble|ory|al|ive|ly|less|text)|(?:in)?(?:correct|valid|secure|visible)"
    r"|strong|wrong|broken|simple|public"
)
_SIGN = deferred(r"\w[#$%&*@^~!]+\w|\d[!#$%&*@^~]|[#$%&*@!]\d+[A-Za-z]|[A-Za-z]{3}[#$%&@]$")
_NO_PASSWORD = deferred(
    # Algorithms and standards; amounts, versions and dates; tickets, flags and mentions; addresses; code.
    r"(?i:(?:[a-z]+[-_])?(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|auth|tls|ssl|x|[hre]s|ed|blake|chacha|u?int|varchar"
    r"|iso|rfc|ipv|http|fido|pkcs|zxcvbn)[-_v#]?\d[\w.+-]{0,12})"
    r"|[<>~]?\d[\d,.]*[+-]?[a-z%-]*|v?\d[\d.x:/T-]+[.:/-]\w*|[A-Z]{2,10}-\d+|(?:[\w.-]+/[\w.-]+|(?i:pr|issue|gh|bug|ticket))?#\d+|--?[a-z].*|@[\w/.-]+"
    r"|[\w.+-]+@[\w-]+\.[a-z.]+|[\w-]+@[\^~]?\d+\.[\d.]+|[\w.-]+:[\d.]+(?:[-/].*)?|\$\d\w?\$.*"
    r"|.*[=({\[\\<>\"'`,;].*|.*/.*/.*|.*\.[a-z]{2,4}#.*|.*\*\*.*|[A-Z]\w+#[a-z][A-Za-z]+"
)


def is_stand_in(value: str) -> bool:
    """A variable, a template's field, a keyword, a path, an address, or a mark such as ours."""
    if not value or value.lower() in _KEYWORDS or _STAND_IN.fullmatch(value):
        return True
    return bool(_PATH.fullmatch(value)) and ("://" in value or not is_random(value))


def describes(word: str) -> bool:
    """As in "the password is expired"."""
    return bool(_DESCRIBES.fullmatch(word))


def is_password_like(value: str, is_expected: bool) -> bool:
    """Letters with digits or signs, and nothing that a programmer would know as something else.

    `is_expected` says that the text calls for a password just here, so that less is enough.
    """
    if not 6 <= len(value) <= 100 or value.isalpha():
        return False
    digits = sum(map(str.isdigit, value))
    has_sign = bool(_SIGN.search(value))
    if not (digits or has_sign) or is_stand_in(value) or "[redacted" in value or _NO_PASSWORD.fullmatch(value):
        return False
    if value.isdecimal():
        return is_expected
    is_attribute = "." in value and is_code(value) and not value[-2:].isdecimal()
    if not any(map(str.isalpha, value)) or is_attribute:
        return False
    if is_expected:
        return True
    # Names in code have small letters where they have dashes or underscores. Commit ids and standards have one case.
    is_name = bool(re.fullmatch(r"[a-z].*[_-].*|.*[./:].*|[0-9a-f]+|[A-Z\d_-]+", value))
    return has_sign or (digits > 1 and len(value) >= 8 and not is_name)


def is_strong_password(value: str) -> bool:
    """It has all that a password policy asks for, as next to nothing else has."""
    has_each_kind = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    is_one_word = bool(re.fullmatch(r"[A-Za-z\d][A-Za-z\d!#$%&*@^_-]{7,39}", value)) and not re.search(
        "%[0-9A-F]{2}", value
    )
    return is_one_word and has_each_kind and bool(_SIGN.search(value)) and is_password_like(value, False)


def is_code(value: str) -> bool:
    """A call, an attribute, or a name of several words."""
    if not (match := _CODE.fullmatch(value)):
        return False
    name = value[: match.start("call")] if match["call"] else value
    if match["call"]:
        return len(name) > 2 and is_wordy(name) and is_wordy(re.sub(r"""[()\[\]<>'",=]+""", " ", value))
    return is_wordy(name) and len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)) > 1


def is_wordy(value: str) -> bool:
    """Made of words and a few small numbers, as names are."""
    if re.search(r"[^\w ./:$&*@!?>-]|\w[$&*@]|!\w", value):
        return False
    parts = _PART.findall(value)
    numbers = [part for part in parts if part.isdecimal()]
    is_sayable = all(len(part) < 6 or _has_vowel(part) for part in parts if part.isalpha())
    scraps = sum(len(part) < 3 or (part.isalpha() and len(parts) > 4 and not _has_vowel(part)) for part in parts)
    return is_sayable and sum(map(len, numbers)) < 5 and scraps <= 1 + len(parts) / 3 and len(numbers) < len(parts)


def _has_vowel(part: str) -> bool:
    return not part.isascii() or bool(re.search("(?i)[aeiouy]", part))


def is_random(value: str) -> bool:
    """Random text changes between digits, small letters and capitals far more often than any name does."""
    kinds = [c.isdigit() + 2 * c.isupper() for c in value[:200] if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return len(kinds) >= 8 and changes > 0.3 * len(kinds) and not is_wordy(value[:200])
