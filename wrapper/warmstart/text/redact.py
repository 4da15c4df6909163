"""Removes secrets and terminal control from text. Every pattern takes linear time."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

REDACTED = "[redacted]"

_CONTROL = (
    r"\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\x1b[ -/]{0,8}[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\s]{1,200}+`|[!#-&(-_a-~]++)"""
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|[_.-](?:pass|pwd))"
_KEY = r"(?:secret|token|credentials?|(?:api|access|secret|private|signing|license|auth|master|encryption)[ _-]?key)"
_DESCRIPTION = r"(?i)[a-z]+(?:ed|ing|ble|ory|al|ive)|(?:in)?(?:correct|valid|secure)|hidden|secret|strong|unknown"
_PLACEHOLDER = r"[$<{%*(\[/~-]|\.\.?/|(?:true|false|none|null|nil|str|string|bytes|\.\.\.)$|[A-Za-z_.]++[(\[]"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _is_literal(value: str) -> bool:
    """Not a variable, a type, a call, a path or our own mark."""
    return bool(value) and not _compiled(f"(?i){_PLACEHOLDER}").match(value)


def _is_no_word(value: str) -> bool:
    if len(value) < 6 or not _is_literal(value) or _compiled(r"[\w./-]+\.[a-z]{1,4}(?::\d+)?").fullmatch(value):
        return False
    return any(c.isdigit() or c in "!@#$%^&*+" for c in value)


def _is_key(value: str) -> bool:
    return len(value) >= 12 and " " not in value and (_is_no_word(value) or _is_random(value))


def _is_random(value: str) -> bool:
    """Random text changes between digits, small letters and capitals far more often than any name does."""
    kinds = [c.isdigit() + 2 * c.isupper() for c in value[:200] if c.isalnum()]
    return len(set(kinds)) == 3 and sum(a != b for a, b in pairwise(kinds)) > 0.45 * len(kinds)


class _Shape(NamedTuple):
    hints: tuple[str, ...]
    """One of these is in the lower-cased text of any match. Looking for them is much faster than the pattern."""
    pattern: str
    is_secret: Callable[[str], bool] = bool
    shortest: int = 0
    """A match has a run of this many characters that keys are made of, which is also quick to rule out."""
    outline: str = ""
    """A cheaper pattern that the lower-cased text of any match holds, for hints that are everyday words."""


# Python before 3.11.5 mismatches a possessive quantifier on a group, so only character classes have one.
_PASSWORD_HINTS = ("pass", "pwd")
_KEY_HINTS = ("secret", "token", "credential", "key")
_SHAPES = (
    _Shape(
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:[^-]*+(?:-(?!----)[^-]*+)*-----END [A-Z0-9 ]{1,50}-----|(?:(?:\s{1,40}+|\\n)[A-Za-z0-9+/=]{16,}+)*))",
    ),
    _Shape(
        ("_", "-", "akia", "asia", "aiza", "eyj", "sg.", "ya29."),
        r"(?a)(?<![\w-])(?P<secret>(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|whsec_|xox[a-z]-|xapp-"
        r"|npm_|pypi-|hf_|gsk_|xai-|dop_v1_|shpat_|AIza|SG\.|ya29\.|eyJ)[\w-]{16,}+(?:\.[\w-]{8,}+)*"
        r"|A[KS]IA[A-Z0-9]{16}\b)",
        lambda value: value.lower() != value or any(c.isdigit() for c in value),
        shortest=16,
    ),
    _Shape(("://",), r"://[^\s/:@]{0,100}+:(?P<secret>[^\s/]{1,200})@", _is_literal),
    _Shape(("://",), r"://(?P<secret>[\w-]{20,200}+)@"),
    _Shape(("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)"),
    _Shape(("bearer", "basic"), r"(?i)\b(?:bearer|authorization: basic) (?P<secret>[\w.~+/=-]{8,}+)", _is_no_word),
    _Shape(("authorization: basic",), r"(?i)authorization: basic (?P<secret>[A-Za-z0-9+/=]{8,}+)"),
    _Shape(("curl",), r" (?:-u|--user)[ =]?[\"']?[^\s:]{1,100}+:(?P<secret>[^\s\"']++)", _is_literal),
    _Shape(
        ("mysql", "sshpass", "login"),
        rf"(?:\bmysql\w{{0,8}} [^\n|;&]{{0,120}}?(?<= )-p|\b(?:sshpass|login [^\n|;&]{{0,80}}?) ?-p ){_VALUE}",
        _is_literal,
    ),
    _Shape(_PASSWORD_HINTS, rf"""(?i)(?:{_PASSWORD}(?:["']? ?= ?(?!=)|["']: ?)|--password ){_VALUE}""", _is_literal),
    _Shape(_KEY_HINTS, rf"(?:SECRET|TOKEN|_KEY|APIKEY)=(?!=){_VALUE}", _is_literal),
    _Shape(
        _PASSWORD_HINTS,
        rf"(?i){_PASSWORD}(?: (?:for|of|on) [\w .@-]{{1,40}}?)?(?: ?: {{0,8}}| (?:is|was|to|is now):? ){_VALUE}",
        _is_no_word,
    ),
    _Shape(
        _PASSWORD_HINTS,
        rf"(?im){_PASSWORD}(?:: {{1,8}}| is:? )(?=[\"'`]|[a-z]{{6,40}}+[.,]?(?:$|(?<=[.,]) )){_VALUE}",
        lambda value: _is_literal(value) and not _compiled(_DESCRIPTION).fullmatch(value),
    ),
    _Shape(_PASSWORD_HINTS, rf"(?i)password {_VALUE}", _is_no_word),
    _Shape(
        _KEY_HINTS,
        rf"""(?i)(?:{_KEY}|[?&]key)["']?(?: ?[:=] {{0,8}}| (?:is:? |was )?){_VALUE}""",
        _is_key,
        outline=r"(?:secret|token|credential|key).{0,16}?\S{12}",
    ),
    _Shape(
        ("密", "口令", "令牌", "金鑰", "秘钥"),
        rf"(?:密[码碼钥鑰]|口令|令牌|金鑰|秘钥) ?(?:[改设設]?[是为為成][:：]?|[:：=]) ?[「“]?{_VALUE}",
        lambda value: len(value) > 5 and _is_literal(value),
    ),
    _Shape(("",), r"(?a)(?<![\w+/-])(?P<secret>[\w+/-]{32,}+={0,2})", lambda v: v[0] != "/" and _is_random(v), 32),
)
_HINTS = {hint for shape in _SHAPES for hint in shape.hints}

_KEY_RUNS = bytes(code if bytes([code]).isalnum() or code in b"_+/-" else 32 for code in range(256))


def redact(text: str) -> str:
    lowered = text.lower()
    hints = {hint for hint in _HINTS if hint in lowered}
    longest = max(map(len, text.encode(errors="replace").translate(_KEY_RUNS).split()), default=0)
    for shape in _SHAPES:
        is_possible = longest >= shape.shortest and not hints.isdisjoint(shape.hints)
        if is_possible and _compiled(shape.outline).search(lowered):
            text = _remove(shape, text)
    return text


def clean(text: str) -> str:
    """Control characters go first, so that one inside a key cannot hide it."""
    if not text.replace("\n", "").isprintable():
        text = _compiled(_CONTROL).sub("", _compiled(r"\r\n?|[\u2028\u2029]").sub("\n", text))
    return redact(text)


def _remove(shape: _Shape, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        value = match["secret"].rstrip(".,;:)").strip("\"'`")
        if not shape.is_secret(value):
            return match[0]
        start = match.start("secret") - match.start()
        return match[0][:start] + match[0][start:].replace(value, REDACTED, 1)

    return _compiled(shape.pattern).sub(replace, text)
