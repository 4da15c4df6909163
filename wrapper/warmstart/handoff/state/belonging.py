"""Whether a session continues the work of earlier ones, judged by its words and its files. In doubt it does."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from warmstart.handoff.session.commands import shell
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.session.messages import message_of
from warmstart.handoff.session.record import Session, Turn
from warmstart.text.sentences import has
from warmstart.text.terms import overlap, subject

# Names of files, of things in code, of flags and of tickets.
_NAME = re.compile(r"(?a)\b[A-Za-z][\w-]{0,60}\.[a-z]{1,4}\b|\b[A-Za-z][a-z]{0,30}[A-Z_]\w+|--[a-z-]+|#\d+")
_EXTENSION = re.compile(r"(?a)(?<=\w)\.[a-z]{1,4}\b")
_SHOW = re.compile(r"""(?:^|[\s;&|(/])(?:agent|warmstart) +show +(?:--json +)?["']?([^\s"'@;&|)<>-][^\s"'@;&|)<>]*)""")
_OPENING_TURNS = 8
_EARLIER_TURNS = 60
# The shares of a request's terms and of its files that must be those of other work, for it to join that.
_PLAIN_WORDS = 0.4
_PLAIN_FILES = 0.5
_PLAIN_WORDS_ALONE = 0.75
_MOST_CHARACTERS = 3000
_FEWEST_TERMS = 3
_SHORT_REQUEST = 6
_ECHO = 0.3
# Of four measures of likeness that each run from 0 to 1, the sum below which work is unrelated.
_APART = 0.97
# Where a session has fewer terms, each shared one counts for more.
_LITTLE_SAID = 25


class _Vocabulary:
    def __init__(self, turns: Sequence[Turn], notes: Iterable[str] = ()) -> None:
        asked = [text[:_MOST_CHARACTERS] for text in (*(turn.text for turn in turns), *notes) if text]
        said = _texts(turns, "conclusion", "narration", "plan", "approved")
        self.files = frozenset(_texts(turns, "changed", "deleted"))
        self.asked = frozenset[str]().union(*map(_terms, asked))
        self.counts = Counter(term for text in (*asked, *said) for term in _terms(text))
        self.of_files = _terms(" ".join(path.rpartition("/")[2].replace("_", " ") for path in self.files))
        self.terms = frozenset(self.counts) | self.of_files
        self.names = frozenset(_NAME.findall(" ".join([*asked, *said, *self.files, *_texts(turns, "command")])))


class Topic(NamedTuple):
    """What a piece of work is about."""

    terms: frozenset[str]
    files: frozenset[str]


def looked_up(session: Session) -> str:
    """The workstream that the agent last read with `agent show NAME` before it did most of the session's work."""
    name = ""
    work_before = 0
    work = 0
    for step in (step for turn in session.record.turns for step in turn.steps):
        if step.kind == "command" and not step.status and (shown := _SHOW.findall(step.text)):
            if not name or work == work_before:  # Of several that it reads before it works, the last counts.
                name = shown[-1]
                work_before = work
        elif step.kind in ("changed", "deleted", "seen_change") or (step.kind == "command" and shell(step.text).parts):
            work += 1
    return name if work - work_before > work_before else ""


def stays_whatever_it_says(session: Session) -> bool:
    """A review, a quick question, or a session that carries out a plan from the one before, or just goes on."""
    opening = next((turn for turn in session.record.turns if turn.is_the_users), None)
    if not opening or not opening.text:
        return True
    goes_on = not subject(opening.text) and bool(opening.of_kind("changed", "deleted", "command"))
    return goes_on or session.mode == "review" or is_quick_question(session)


def topic_of(sessions: Sequence[Session]) -> Topic:
    turns = [turn for session in sessions for turn in session.record.turns][-_EARLIER_TURNS:]
    asked = (_terms(turn.text[:_MOST_CHARACTERS]) for turn in turns)
    return Topic(frozenset[str]().union(*asked), frozenset(_texts(turns, "changed", "deleted")))


def match(session: Session, topic: Topic) -> float:
    """How well the session's first request and its files fit a piece of work. 0 unless both plainly do."""
    turns = session.record.turns[:_OPENING_TURNS]
    opening = _terms(next((turn.text[:_MOST_CHARACTERS] for turn in turns if turn.text), ""))
    changed = frozenset(_texts(turns, "changed", "deleted"))
    words = overlap(opening, topic.terms)
    files = overlap(changed, topic.files)
    if changed and topic.files:
        is_plain = words >= _PLAIN_WORDS and files >= _PLAIN_FILES
    else:
        is_plain = words >= _PLAIN_WORDS_ALONE and len(opening) >= _FEWEST_TERMS
    return words + files if is_plain else 0.0


def is_unrelated(session: Session, earlier: Sequence[Session], notes: Sequence[str] = ()) -> bool:
    """`notes` are the texts of the workstream's edits."""
    prompts = session.record.prompts
    new = _Vocabulary(session.record.turns[:_OPENING_TURNS])
    old = _Vocabulary([turn for before in earlier for turn in before.record.turns][-_EARLIER_TURNS:], notes)
    # A request of very few words stands alone only if it led to changes, and all of them are in other files.
    has_other_files = bool(new.files and old.files) and new.files.isdisjoint(old.files)
    fewest = 2 if has_other_files else _FEWEST_TERMS
    if min(len(new.asked), len(old.terms)) < fewest or overlap(new.files, old.files) > 0.5:
        return False
    return not _is_follow_up(prompts, old) and _likeness(new, old) < _APART * (
        0.6 if len(new.terms) < _LITTLE_SAID else 1
    )


def _is_follow_up(prompts: Sequence[Turn], old: _Vocabulary) -> bool:
    """A short session that opens with the earlier work's own words, or with too few to stand alone."""
    opening = _terms(prompts[0].text[:_MOST_CHARACTERS])
    words = " ".join(message_of(prompts[0].text).own[:20])
    if len(prompts) > 2 or has(words, "new_task"):
        return False
    points_back = len(opening) < _SHORT_REQUEST and has(words, "pointer", "undo", "complaint")
    is_brief = len(opening) < 2 * _SHORT_REQUEST
    echoes = is_brief and bool(opening & old.of_files or len(opening & old.asked) > 1)
    return points_back or echoes or overlap(opening, old.asked) > _ECHO


def _likeness(new: _Vocabulary, old: _Vocabulary) -> float:
    lengths = [sum(count * count for count in words.counts.values()) for words in (new, old)]
    cosine = sum(count * old.counts[term] for term, count in new.counts.items()) / sqrt(lengths[0] * lengths[1] or 1)
    names = max(overlap(new.names, old.names), overlap(old.names, new.names))
    return cosine + names + overlap(new.asked, old.terms) + overlap(new.files, old.files)


def _texts(turns: Sequence[Turn], *kinds: str) -> list[str]:
    return [step.text[:_MOST_CHARACTERS] for turn in turns for step in turn.steps if step.kind in kinds]


def _terms(text: str) -> frozenset[str]:
    return subject(_EXTENSION.sub("", text))
