"""Secrets that their own shape, or their place in an address, a header or a command, gives away."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from warmstart.text.patterns import deferred
from warmstart.text.secrets.hints import Run
from warmstart.text.secrets.values import is_random, is_stand_in, is_wordy

_PREFIXES = """
    gh[pousr]_ github_pat_ gl(?:pat|ptt|rt|dt|cbt|sa|c)[-_] sk- [sr]k_(?:live|test|prod)_ sk_ whsec_ xox[a-z][-.]
    xapp- npm_ pypi- hf_ gsk_ xai- pplx- r8_ do[opr]_v1_ shp(?:at|ca|pa|ss)_ AIza GOCSPX- ya29\\. 1//0 SG\\. eyJ
    sb_secret_ sbp_ dckr_pat_ lin_api_ ntn_ secret_ ATATT ATBB dapi dp\\.(?:pt|st)\\. hv[sbr]\\. pscale_(?:pw|tkn)_
    sntry[su]_ sq0(?:atp|csp)- PMAK- NRAK- figd_ tskey- fo1_ fm2_ ops_ pul- rubygems_ xkeysib- re_ AGE-SECRET-KEY-
    EAA[A-Z] lsv2_ nvapi- tvly- pcsk_ key-
""".split()
_ARGUMENT = r"""(?P<quote>["']?)(?P<secret>(?<=["'])[^\n]{1,200}?(?=(?P=quote))|[^\s"']{1,200})"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"


def _is_literal(value: str) -> bool:
    return not is_stand_in(value) and not value.startswith(("-", "[redacted"))


def _is_password(value: str) -> bool:
    return _is_literal(value) and value.lower() not in ("password", "pass", "secret", "token", "pwd")


def _is_mixed(value: str) -> bool:
    # A migration's name is a timestamp and words.
    is_name = is_wordy(re.sub(r"\d{6,}|[+_/-]", " ", value))
    return (
        value[0] != "/"
        and not is_name
        and is_random(value)
        and all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    )


class _Shape(NamedTuple):
    hints: tuple[str, ...]
    """One of these is in the lower-cased text of any match. Looking for them is much faster than the pattern."""
    pattern: str
    is_secret: Callable[[str], bool] = _is_password
    run: Run | None = None
    """Any match has such a run of characters, which is also quick to rule out."""


# Python before 3.11.5 mismatches a possessive quantifier on a group, so only character classes have one.
_SHAPES = (
    _Shape(
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:[^-]*+(?:-(?!----)[^-]*+){0,200}-----END [A-Z0-9 ]{1,50}-----"
        r"|(?:(?:\s{1,40}+|\\n)[A-Za-z0-9+/=]{16,}+){1,200}))",
        bool,
    ),
    _Shape(
        ("",),
        rf"(?a)(?<![\w-])(?P<secret>(?:{'|'.join(_PREFIXES)})[\w-]{{16,}}+(?:\.[\w-]{{8,}}+){{0,4}}"
        r"|(?:A[KS]IA|LTAI)[A-Za-z0-9]{16,20}\b"
        r"|(?:SK|AC(?=\w{32}:))[0-9a-f]{32}\b|[0-9a-f]{32}-us\d{1,2}\b)",
        lambda value: not is_wordy(value) and (value.lower() != value or any(map(str.isdigit, value))),
        Run(16, b"_-"),
    ),
    _Shape((":aa",), r"(?P<secret>\d{8,10}:AA[\w-]{30,40})"),
    _Shape(("://",), r"://[^\s/:@]{0,100}+:(?!\d{1,5}/)(?P<secret>[^\s]{1,200})@[\w\[]"),
    _Shape(("://",), r"://(?P<secret>[\w-]{20,200}+)(?::x-oauth-basic)?@", lambda value: not is_wordy(value)),
    _Shape(("@tcp(", "@unix("), r"\w:(?P<secret>[^\s:]{1,200})@(?:tcp|unix)\("),
    _Shape(("sqlplus", "jdbc:oracle"), r"(?:sqlplus |jdbc:oracle:thin:)\w{1,40}/(?P<secret>[^\s@]{1,200})@"),
    _Shape(("hooks",), r"(?:hooks\.slack\.com/\w{1,12}|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)"),
    _Shape(("bearer",), r"(?i)\bbearer (?P<secret>[\w.~+/=|-]{8,}+)", lambda value: not is_wordy(value)),
    _Shape(
        ("authorization",),
        r"""(?i)authorization["']?\]? ?[:=,] ?["']?(?:(?:basic|bearer|token|bot|apikey|key|ssws) )?"""
        r"""(?P<secret>[\w.~+/=|:-]{8,}+)""",
        lambda value: not is_wordy(value),
    ),
    _Shape((":5432:",), r":5432:[\w*-]{1,60}:[\w-]{1,60}:(?P<secret>\S{1,200})"),
    _Shape(
        ("curl", "http "),
        r""" (?:-[uU]|--(?:proxy-)?user|--auth|-a)[ =]?["']?[^\s:]{1,100}+:(?P<secret>[^\s"']{1,200})""",
    ),
    _Shape(("mysql", "mariadb", "7z "), rf"\b(?:mysql\w{{0,8}}|mariadb|7z)\b{_SAME_COMMAND} -p{_ARGUMENT}"),
    _Shape(
        ("sshpass", "login", "mongo"),
        rf"\b(?:sshpass|login|mongo(?:sh|dump|restore)?)\b{_SAME_COMMAND} -p ?{_ARGUMENT}",
    ),
    _Shape(("redis-cli",), rf"redis-cli{_SAME_COMMAND} -a {_ARGUMENT}"),
    _Shape(("sqlcmd", "zip ", "mosquitto"), rf"\b(?:sqlcmd|(?:un)?zip|mosquitto_\w+)\b{_SAME_COMMAND} -P {_ARGUMENT}"),
    _Shape(("ldap", "security add"), rf"\b(?:ldap\w+|security add-\S+){_SAME_COMMAND} -w {_ARGUMENT}"),
    _Shape(("smbclient",), r""" -U ?["']?[^\s%]{1,100}%(?P<secret>[^\s"']{1,200})"""),
    _Shape(("htpasswd",), rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,200}} ){{1,2}}{_ARGUMENT}"),
    _Shape(("secret set",), rf"secret set{_SAME_COMMAND} (?:-b|--body|--value)[ =]?{_ARGUMENT}"),
    _Shape(("securestring",), rf"ConvertTo-SecureString (?:-String )?{_ARGUMENT}"),
    _Shape(("identified",), rf"(?i)identified (?:with \w{{1,40}} )?by (?=['\"]){_ARGUMENT}"),
    _Shape(
        ("echo", "printf"),
        rf"\b(?:echo|printf)(?: -n| '?%s'?)? {_ARGUMENT}(?P=quote) ?\|[^\n|]{{0,200}}?"
        r"(?:secrets? \w|-stdin|sudo -S|chpasswd|--with-token|env add)",
    ),
    _Shape(
        ("auth", "login", "credential"),
        r"""(?i)(?:auth|login|credentials?)\w{0,12} ?=? ?\(["'][^"'\n]{1,100}["'], ?"""
        r"""["'](?P<secret>[^"'\n]{4,200})["']""",
    ),
    _Shape(
        ("jwt.", "hmac"),
        r"""(?i)\b(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:\{[^{}\n]{0,200}\}|[^,{}\n]{1,100}), ?"""
        r"""["'](?P<secret>[^"'\n]{6,200})["']""",
    ),
    # An address, a checksum, a bundled file's name or a public key has random text too.
    _Shape(
        ("",),
        r"(?a)\b(?:https?://|base64,|sha\d{1,3}[-:]|SHA256:|h1:|ssh-\w{3,7} |ecdsa-\S{1,20} )\S*+"
        r"|(?<![\w+/-])(?P<secret>[\w+/-]{32,}+={0,2})(?!\.[a-z]{2,4}\b)",
        _is_mixed,
        Run(32, b"_+/-"),
    ),
)
_SHAPES_BY_HINT = [(hint, shape) for shape in _SHAPES for hint in shape.hints]
_PATTERNS = {shape.pattern: deferred(shape.pattern) for shape in _SHAPES}


def shaped_values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    hinted = {shape.pattern: shape for hint, shape in _SHAPES_BY_HINT if hint in lowered}
    for shape in hinted.values():
        if shape.run and not shape.run.is_in(text):
            continue
        for match in _PATTERNS[shape.pattern].finditer(text):
            if match["secret"] and shape.is_secret(match["secret"]):
                yield match.span("secret")
