"""Passwords as people type them: somewhere near the word, beside a user's name, or in answer to a question."""

from collections.abc import Iterator

from warmstart.text.patterns import deferred
from warmstart.text.secrets.hints import OTHER_KEYS, OTHER_PASSWORDS, Hints, Run
from warmstart.text.secrets.values import (
    describes,
    is_code,
    is_password_like,
    is_random,
    is_stand_in,
    is_strong_password,
)

# With the stems of those that inflect.
_OTHER_WORDS = f"{OTHER_PASSWORDS}|парол|hasł|hesl|jelsz|salasan|κωδικ|sifre|clave|mots de passe"
PASSWORD_WORD = (
    r"(?<![a-z_./-])(?:pass? ?(?:word|wd|phrase|code)s?|pwd?|pass(?= ?[:=]| is))(?![a-z_/-]|\.[a-z])"
    rf"|(?<![a-z])(?:{_OTHER_WORDS})|passwort|kennwort"
)
_PASSWORD = deferred(PASSWORD_WORD)
_PASSWORD_HINTS = Hints(f"pas|pw|{_OTHER_WORDS}")
_PIN = deferred(r"\bpin(?: code| for [\w ]{1,30})?(?: is|:)? (?P<digits>\d{4,8})(?![\w-]|\.\d)")
_LOGIN_WORDS = (
    "login|log in|logged in|logon|log on|sign in|signin|cred|account|user|admin|root|ssh|zugang|anmeld|identifiant"
    "|usuario|usuário|acesso|acceso|логин|доступ|账号|账户|帳號|登录|登入|ログイン|アカウント|계정|로그인"
)
_LOGIN = deferred(rf"(?<![a-z])(?:{_LOGIN_WORDS})")
_LOGIN_HINTS = Hints(f"@|{_LOGIN_WORDS}")
_KEY = deferred(rf"(?<![a-z_-])(?:token|secret|key|api)(?![a-z_-])|schlüssel|ключ|{OTHER_KEYS}")
_CREDENTIALS = deferred(r"credentials|\bpin\b")
_LONG_RUN = Run(20)
_RANDOM_RUN = deferred(r"(?a)(?<![\w./:=+-])[A-Za-z0-9]{20,}(?![\w/+-]|\.\w)")
# The scripts that set words apart by spaces. A word in another one ends a password.
_TOKEN = deferred(r"[!-~\u00c0-\u052f]{4,}")
_LONG_TOKEN = deferred(r"[!-~\u00c0-\u052f]{6,}")
_DIGIT_OR_SIGN = deferred(r"[\d#$%&*^~!]")
_COULD_BE_PASSWORD = deferred(r"[\d#$%&*^~!@]")
_PAIR = deferred(r"(?<![\w./:@+-])(?P<user>[\w.+@-]{2,60})(?P<gap> ?[/|:] ?|, | - | )(?P<value>[^\s:/]{6,100})\Z")
_SIGN_BESIDE_TEXT = deferred(r"[!#$%&*@](?:(?<=\d.)|(?<=[a-z].)[A-Za-z\d])")
_WORD_START, _WORD = deferred(r"[!#-&(-_a-~]*\Z"), deferred(r"[!#-&(-_a-~]{1,101}")
_LONGEST_NAME = 64
_QUOTES = "\"'`()[]<>*"
_SENTENCE_END = deferred(r"[.!?] +(?=[A-ZА-Я])|[。！？]|\n\s*\n")
# What stands right before a value: "is", a colon, an arrow, or their like in other languages.
_INTRODUCES = deferred(
    r"(?:[:=：>是为為成は는은]|\b(?:is|it'?s|to|now|ist|lautet|est|es|é|è|är|er|je|jest|là|это|adalah)) ?[\"'`「]?\Z"
)
_AS_THE = deferred(r"""[\"'`]? (?:as|for|is|als|como|comme|come) (?:\w+ ){0,3}\Z""")
_SAID_IN_QUOTES = deferred(r"""(?:['’]s| is| was)(?: [a-z]+)? (["'`])(?P<value>[^\s"'`]{6,100})\1""")
_PHRASE = deferred(r"(?::| is:?) (?P<value>[a-z]{3,}(?: [a-z]{3,}){2,7})(?=[.,]?(?:\n|\Z))")
_REACH = 100
_LONGEST_ANSWER = 300
# "Which password hash?" asks about passwords, and not for one.
_ASKS_FOR_IT = deferred(
    r"\W*$|\W* (?:for|of|to|on|is|do|does|did|should|shall|can|would|you|i|so|and|that|here|please|in)\b|\w{0,4}[^ -~]"
)
_ACCESS = deferred(r"\b(?:unlock|decrypt|log in|sign in|authenticate)\b[^.\n]*\?")
_WANTS_A_VALUE = deferred(r"\b(?:what|which|need|enter|paste|provide|give|share|send|tell)\b")
_ENGLISH = deferred(r"\b(?:the|you|your|should|is|do|i|not|for|and|only|when)\b")
_NO_VALUE = frozenset(
    """
    cancel continue default either generate neither nevermind nothing please proceed random thanks unchanged whatever
    """.split()
)

Span = tuple[int, int]


def spoken_values(text: str, lowered: str) -> Iterator[Span]:
    if _PASSWORD_HINTS.are_in(lowered):
        for word in _PASSWORD.finditer(lowered):
            if text[word.start() : word.end()] != "PASS":  # A test's result.
                yield from _near(text, lowered, word.span())
    if _LOGIN_HINTS.are_in(lowered):
        yield from _beside_a_name(text, lowered)
    for sign in _SIGN_BESIDE_TEXT.finditer(text):
        yield from _strong_password_at(text, sign.start())
    if "pin" in lowered:
        yield from (pin.span("digits") for pin in _PIN.finditer(lowered))
    if _LONG_RUN.is_in(text):
        for run in _RANDOM_RUN.finditer(text):
            is_mixed = not (run[0].islower() or run[0].isupper()) and is_random(run[0])
            if is_mixed and _KEY.search(_line_before(lowered, run.start())):
                yield run.span()


def answered_values(question: str, answer: str) -> list[Span]:
    """`question` is the end of what the agent had said."""
    # Only a token that is like a password can be the answer, or else a word by itself.
    if len(answer) > _LONGEST_ANSWER or not (_has_candidate(answer) or len(answer.split()) == 1):
        return []
    question = question.lower()[-2 * _REACH :]
    words = [*_PASSWORD.finditer(question), *_KEY.finditer(question), *_CREDENTIALS.finditer(question)]
    tokens = list(_tokens(answer, 0, len(answer)))
    if not words:
        is_about_access = bool(_ACCESS.search(question))
        return [span for span in tokens if is_about_access and is_password_like(answer[slice(*span)], False)]
    is_english = bool(_ENGLISH.search(question))
    asks_for_it = any(not is_english or _ASKS_FOR_IT.match(question, word.end()) for word in words)
    spans = [span for span in tokens if is_password_like(answer[slice(*span)], is_expected=asks_for_it)]
    is_open_question = bool(_WANTS_A_VALUE.search(question)) if is_english else question.rstrip().endswith(("?", "？"))
    if spans or not (asks_for_it and is_open_question) or len(answer.split()) != 1 or len(tokens) != 1:
        return spans
    word = answer[slice(*tokens[0])]
    is_long_enough = len(word) >= 6 or word.isdecimal()
    is_plain_reply = (
        word.lower() in _NO_VALUE or is_stand_in(word) or describes(word) or is_code(word) or not word.isascii()
    )
    return tokens if is_long_enough and not is_plain_reply else []


def _has_candidate(text: str) -> bool:
    """Whether any token could be like a password: six characters or more, with a digit or a sign among them."""
    return any(map(_COULD_BE_PASSWORD.search, _LONG_TOKEN.findall(text)))


def _near(text: str, lowered: str, word: Span) -> Iterator[Span]:
    """In the same sentence. A value that the sentence plainly introduces need look less like a password."""
    earlier_ends = [end.end() for end in _SENTENCE_END.finditer(text, max(0, word[0] - _REACH), word[0])]
    start = max(earlier_ends, default=max(0, word[0] - _REACH))
    start = max(start, text.rfind("\n", start, word[0]) + 1)
    later_end = _SENTENCE_END.search(text, word[1], word[1] + _REACH)
    end = later_end.start() + 1 if later_end else word[1] + _REACH
    for first, last in _tokens(text, start, end):
        if first < word[1] and last > word[0]:
            continue
        between = text[word[1] : first]
        # A colon carries on below, and so does a label on a line of its own.
        is_below_label = between == "\n" and start == word[0] and text[last : last + 1] in ("", "\n")
        if "\n" in between and not (is_below_label or between.rstrip("\n `").endswith((":", "："))):
            break
        if first > word[0]:
            is_expected = bool(_INTRODUCES.search(lowered, word[1], first)) or first - word[1] < 3
        else:
            is_expected = bool(_AS_THE.match(lowered, last, word[0]))
        value = text[first:last]
        if (is_expected or first > word[0]) and is_password_like(value, is_expected):
            yield first, last
    if quoted := _SAID_IN_QUOTES.match(text, word[1]):
        value = quoted["value"]
        if not (is_stand_in(value) or describes(value) or is_code(value) or "pass" in value.lower()):
            yield quoted.span("value")
    phrase = _PHRASE.match(text, word[1]) if lowered[word[0] : word[1]].endswith("phrase") else None
    if phrase and not _ENGLISH.search(phrase["value"]) and not any(map(describes, phrase["value"].split()[:1])):
        yield phrase.span("value")


def _beside_a_name(text: str, lowered: str) -> Iterator[Span]:
    """As in "admin / …" and "admin:…", or after a mail address."""
    if not _has_candidate(text):
        return
    for candidate in _LONG_TOKEN.finditer(text):
        if not _DIGIT_OR_SIGN.search(candidate[0]):
            continue
        if pair := _PAIR.search(text, max(0, candidate.start() - _LONGEST_NAME), candidate.end()):
            first, last = _trimmed(text, *pair.span("value"))
            is_mail = "@" in pair["user"][1:] and "." in pair["user"]
            is_login = pair["gap"] in ("/", " / ", ":") and _LOGIN.search(_line_before(lowered, pair.end("user")))
            if (is_mail or is_login) and is_password_like(text[first:last], is_expected=pair["gap"] == " / "):
                yield first, last


def _strong_password_at(text: str, place: int) -> Iterator[Span]:
    """Such a word needs nothing else to give it away. It stands by itself, or in quotes."""
    start = place - len(_WORD_START.findall(text[max(0, place - _LONGEST_NAME) : place])[0])
    word = _WORD.match(text, start)
    if word and (not start or text[start - 1] in " \n\t\"'`" or not text[start - 1].isascii()):
        first, last = _trimmed(text, *word.span())
        if is_strong_password(text[first:last]):
            yield first, last


def _line_before(text: str, place: int) -> str:
    return text[max(0, place - _REACH) : place].rpartition("\n")[2]


def _tokens(text: str, start: int, end: int) -> Iterator[Span]:
    """Those that begin between the two places, whole."""
    for token in _TOKEN.finditer(text, start, end + _REACH):
        is_cut = token.start() == start > 0 and text[start - 1].isascii() and not text[start - 1].isspace()
        if token.start() < end and not is_cut:
            yield _trimmed(text, *token.span())


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without the quotes and punctuation around it. A closing "!" may well be a part of it."""
    token = text[start:end]
    inner = token.lstrip(_QUOTES)
    start += len(token) - len(inner)
    return start, start + len(inner.rstrip(_QUOTES + ".,;:?"))
