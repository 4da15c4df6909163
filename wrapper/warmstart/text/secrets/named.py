"""A name that says secret, then its value, whatever the syntax between them."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from warmstart.text.patterns import deferred
from warmstart.text.secrets.hints import NAME_HINTS, OTHER_KEYS, OTHER_PASSWORDS, Hints
from warmstart.text.secrets.values import describes, is_code, is_random, is_stand_in, is_wordy


class Strength(IntEnum):
    """How surely a name says secret. The weaker it is, the more its value must look like one."""

    NONE = 0
    VAGUE = 1
    KEY = 2
    PASSWORD = 3


_HINTS, _HINT = Hints(NAME_HINTS), deferred(NAME_HINTS)
_NAME_START, _NAME_END = deferred(r"[A-Za-z0-9_.-]*\Z"), deferred(r"(?:[.-]?[A-Za-z0-9_]){0,60}")
_WORD = deferred(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_PASSWORD = deferred(
    r"(?:pass(?:word|wd|phrase|code)|\b(?:\w+ pass|(?:db|ssh|store|key|require|root|user)?pass|pw|pwd|psk|\w+ pin)"
    rf"|secret(?: ?key)?|masterauth|{OTHER_PASSWORDS})$"
)
_KEY = deferred(
    r"(?:token|credentials?|creds|\bauth|sess(?:ion)?id|\bsid|\bsig|\bsalt|(?:api|access|private|signing|licen[cs]e|auth"
    rf"|master|encryption|app|account|subscription|shared|service|client|admin|deploy|role|hmac) ?key|{OTHER_KEYS})$"
)
_SAYS_WHICH = deferred(
    r"(?: (?:base|value|string|data|prod|production|dev|staging|test|live|old|new|confirm\w*|b|hex))+$"
)
_ABOUT = deferred(r"\b(?:public|pub|idempotency|cache|partition|page|next|continuation|fingerprint|hash|id|name)\b")

_CLOSE = r"""\\?["'`]?[\]*_]{0,3}"""
_TYPE = r"(?:\??: ?&?\w{1,20}(?: \| \w{1,9})?(?= ?= ?[^\s=])| string(?= ?=)|\[\])?"
_SEPARATOR = deferred(
    rf"""(?P<field>["']?,?\s{{1,24}}["']?value["']? ?[:=] ?)"""
    r"|(?: (?:for|of|on) [\w .@'-]{1,40}?| is)?(?P<below>[:：] ?\n\s{0,8}(?:```\w{0,9}\n)?)(?=\S+(?:\n|$))"
    rf"|{_CLOSE}{_TYPE}(?P<assign>[ \t]{{0,60}}(?:[:?]=|=>|<-|=(?!=)|(?<=[A-Z])=|:(?!:)|[：＝])(?:\*\*|__)?"
    r"[ \t]{0,60}(?:[|>]-?\n +)?)"
    r"""|(?P<argument>["'], ?(?=["'])|\((?=["']))|(?P<tag>>(?=[^<\n]{1,200}</))|(?P<cell>\** {1,60}\| {1,60})"""
    rf"|{_CLOSE}(?: (?:for|of|on) [\w .@'-]{{1,40}}?)?(?P<prose>(?: (?:is|was|ist|es|est|é)(?: now| set to)?| to):? |: "
    r"| ?(?:[改设設置]{0,2}[是为為成]|は|는)[:：]? ?)|(?P<space>[ \t]{1,20})"
)
_QUOTED = deferred(
    r"""[bru@]?(?P<quote>\\?["'`])(?P<value>.{0,500}?)(?P=quote)"""
    # A quote inside the value does not end it: only one before a space, a next field or other text does.
    r"""(?=[,;)}\]>./]*(?:\s|$)|[)}\]]*,[{\[]?\\?["'][\w-]+\\?["']|[;&,]\w{3,30}[=:]|\)\.\w{3}|\\n|[^\x00-\x7f])"""
    r"""|[「“‘](?P<wide>[^\n」”’]{1,200})"""
)
_QUOTED_VARIABLE = deferred(r"""(?<=[A-Z]=)(?P<quote>["'])(?P<value>\S{1,500})(?P=quote)(?=\s|$)""")
# A value with letters outside ASCII needs a digit, or it is more likely the sentence going on.
_BARE = deferred(
    r"""["']?(?:(?=[!-~\u00c0-\u052f]{0,60}\d)[!-~\u00c0-\u052f]{1,500}|[!-~]{1,500}(?![\u00c0-\u052f!-~]))"""
)
# After NAME= it can be in any script. Chinese after an ASCII value is the sentence going on.
_BARE_VARIABLE = deferred(
    r"(?<=[A-Za-z]=)(?:[^\x00-\x7f\s，。；、]|[!-~]{1,200}[\u00a1-\u052f]|[!-~]{1,200}[^\x00-\x7f\s，。；、]{1,4}\d)"
    r"[^\s，。；、]{0,500}"
)
# In a connection string, a query or JSON, the next field follows at once.
_NEXT_FIELD = deferred(r"""[;&][A-Za-z][a-zA-Z_ -]{2,30}=|["'](?:[,;)}\]]|$)|</[a-zA-Z]{3}|\\n[A-Z_]{3}""")
_CONDITION = deferred(r"(?i)\b(?:when|if|whether|unless|that|because|sure)\b[^.,\n]*\Z")


def named_values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    if not _HINTS.are_in(lowered):
        return
    position = 0
    while hint := _HINT.search(lowered, position):
        start, position = hint.span()
        if hint[0].isascii() and " " not in hint[0]:
            start -= len(_NAME_START.findall(text[max(0, start - 60) : start])[0])
            position = _NAME_END.match(text, position).end()  # type: ignore[union-attr]
        separator = _SEPARATOR.match(text, position)
        if separator and (span := _value(text, start, separator)):
            yield span
            position = span[1]


def _strength(name: str, before: str) -> Strength:
    words = " ".join(_WORD.findall(name)).lower() if name.isascii() and " " not in name else name.lower()
    if words == "key":  # As in "API key".
        words = f"{before.strip('* ').rpartition(' ')[2].lower()} key"
    if name == "PASS":  # "PASS: test_login" is a result.
        return Strength.NONE
    return _strength_of_words(words)


@lru_cache(maxsize=1024)
def _strength_of_words(words: str) -> Strength:
    if _PASSWORD.search(head := _SAYS_WHICH.sub("", words)):
        return Strength.PASSWORD
    if words.endswith("session id"):
        return Strength.VAGUE
    if _ABOUT.search(words):
        return Strength.NONE
    if _KEY.search(head):
        return Strength.KEY
    return (
        Strength.VAGUE
        if re.search(r"(?:key|session|signature)$|\b(?:password|secret|token)\b", head)
        else Strength.NONE
    )


def _value(text: str, start: int, separator: re.Match[str]) -> tuple[int, int] | None:
    name, before = text[start : separator.start()], text[max(0, start - 60) : start]
    if not (strength := _strength(name, before)):
        return None
    form = "flag" if name.startswith("-") and separator.lastgroup == "space" else separator.lastgroup or ""
    if quoted := _QUOTED_VARIABLE.match(text, separator.end()) or _QUOTED.match(text, separator.end()):
        group = "value" if quoted["quote"] else "wide"
        value, begin = quoted[group], quoted.start(group)
    elif (bare := _bare_value(text, separator.end())) and not is_stand_in(bare[0].rstrip(".,;")):
        value = _NEXT_FIELD.split(bare[0].lstrip("\"'"))[0].rstrip(".,;:)}]`")
        begin = bare.end() - len(bare[0].lstrip("\"'"))
    else:
        return None
    end = begin + len(value)
    if len(value) < 3 or is_stand_in(value) or value.startswith("[redacted"):
        return None
    if name.lower() == "pass" and form in ("space", "prose"):  # The verb.
        return None
    if strength == Strength.VAGUE and value.count(":") > 1:  # The key of a cache.
        return None
    if strength == Strength.VAGUE or form in ("cell", "below"):
        is_secret = (
            len(value) >= (16 if strength == Strength.VAGUE else 6) and _is_opaque(value) and not _is_uuid(value)
        )
    elif quoted:
        is_secret = _is_secret_literal(value, strength, form, name)
    else:
        is_secret = _is_secret_word(value, strength, form, name, before, separator[0], text[end : end + 3])
    return (begin, end) if is_secret else None


def _bare_value(text: str, start: int) -> re.Match[str] | None:
    return _BARE_VARIABLE.match(text, start) or _BARE.match(text, start)


def _is_opaque(value: str) -> bool:
    return (
        " " not in value
        and not is_code(value)
        and (is_random(value) or (not is_wordy(value) and any(map(str.isdigit, value))))
    )


def _is_uuid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value))


def _names_itself(value: str) -> bool:
    """Such as "user_password" or "Enter your password", but not "password1"."""
    words = _WORD.findall(value)
    return (
        is_wordy(value)
        and not value[-1].isdigit()
        and any(_strength(word, "") >= Strength.KEY for word in words[-1:] + words[:1])
    )


def _is_secret_literal(value: str, strength: Strength, form: str, name: str) -> bool:
    if form == "space" and not (name.isupper() or _is_opaque(value) or re.fullmatch(r"[A-Za-z]+\d+!?", value)):
        return False
    if strength == Strength.KEY:
        return len(value) >= 8 and (
            _is_opaque(value) or (name.isupper() and not _names_itself(value) and form == "assign")
        )
    is_sentence = is_wordy(value.rstrip(".")) and " " in value and value[0].isupper()
    is_label = _names_itself(value) and (
        " " in value or len(_WORD.findall(value)) == 1 or value.isupper() or name.islower()
    )
    return not (is_sentence or is_label) and (form != "argument" or not is_wordy(value) or value[-1].isdigit())


def _is_secret_word(
    value: str, strength: Strength, form: str, name: str, before: str, separator: str, after: str
) -> bool:
    is_variable = (separator == "=" and (name.isupper() or name.startswith("-"))) or form == "tag"
    if is_variable and not value.isascii():
        return True
    if strength == Strength.KEY and len(value) < 8:
        return False
    if _names_itself(value) and not (is_variable and len(_WORD.findall(value)) > 2):
        return False
    if strength == Strength.KEY:
        return _is_opaque(value) or (is_variable and not is_code(value))
    if is_variable:
        return not (is_code(value) and re.search(r"[.(\[]", value))
    has_digit = any(map(str.isdigit, value))
    if form in ("space", "prose") and re.fullmatch(r"[A-Za-z]+(?:['’/(][a-z]+)+[?!]?", value):  # The sentence goes on.
        return False
    if is_code(value) and not (has_digit and value.replace("_", "").isalnum()):
        return False
    if not is_wordy(value) or has_digit:
        return len(value) >= (4 if form == "assign" else 6) and not re.fullmatch(
            r"\d+[a-z]{1,2}|v\d[\d.]*|(?i:sha|md|aes|utf)-?\d+", value
        )
    is_last = (
        not after.lstrip(".;\"'`")[:2].strip(" ")
        or after.lstrip(".;").startswith("\n")
        or after[:1] in ";&"
        or after[:2] == ". "
    )
    if describes(value) or len(value) < 6 or form in ("space", "argument") or " to" in separator:
        return False
    if form == "prose":
        return is_last and value.isalpha() and not _CONDITION.search(before)
    return is_last or form == "flag" or not after[:1].isascii() or (separator == "=" and after[:1] == " ")
