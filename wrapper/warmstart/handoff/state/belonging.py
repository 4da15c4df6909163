"""Whether a session continues the work of earlier ones, judged by its words and its files. In doubt it does."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.session.messages import message_of
from warmstart.handoff.session.record import Session, Turn
from warmstart.text.sentences import has
from warmstart.text.terms import overlap, subject

# Names of files, of things in code, of flags and of tickets.
_NAME = re.compile(r"(?a)\b[A-Za-z][\w-]{0,60}\.[a-z]{1,4}\b|\b[A-Za-z][a-z]{0,30}[A-Z_]\w+|--[a-z-]+|#\d+")
_EXTENSION = re.compile(r"(?a)(?<=\w)\.[a-z]{1,4}\b")
_OPENING_TURNS, _EARLIER_TURNS = 8, 60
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


def is_unrelated(session: Session, earlier: Sequence[Session], notes: Sequence[str] = ()) -> bool:
    """`notes` are the texts of the workstream's edits."""
    prompts = session.record.prompts
    if not prompts or session.mode == "review" or is_quick_question(session):
        return False
    new = _Vocabulary(session.record.turns[:_OPENING_TURNS])
    old = _Vocabulary([turn for before in earlier for turn in before.record.turns][-_EARLIER_TURNS:], notes)
    if min(len(new.asked), len(old.terms)) < _FEWEST_TERMS or overlap(new.files, old.files) > 0.5:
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
