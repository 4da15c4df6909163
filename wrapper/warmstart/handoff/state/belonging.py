"""Whether a session continues earlier work, judged by its words, its files and its branch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from math import sqrt
from typing import NamedTuple

from warmstart.handoff.session.commands import shell, workstream_shown
from warmstart.handoff.session.exchanges import is_quick_question
from warmstart.handoff.session.messages import message_of
from warmstart.handoff.session.record import Session, Turn
from warmstart.handoff.state.rules import is_rule
from warmstart.text.patterns import deferred
from warmstart.text.sentences import has
from warmstart.text.terms import mutual_overlap, overlap, subject

# Names of files, of things in code, of flags and of tickets.
_NAME = deferred(r"(?a)\b[A-Za-z][\w-]{0,60}\.[a-z]{1,4}\b|\b[A-Za-z][a-z]{0,30}[A-Z_]\w+|--[a-z-]+|#\d+")
_EXTENSION = deferred(r"(?a)(?<=\w)\.[a-z]{1,4}\b")
_TURNS_COMPARED = 8
_EARLIER_TURNS = 60
_MOST_CHARACTERS = 3000
_PLAN_OPENING = 400
_FEWEST_TERMS = 3
_SHORT_REQUEST = 6
_ECHO = 0.3
# A longer vocabulary holds a request's words by chance, so sharing them counts for less.
_TELLING_VOCABULARY = 60
# Where a session has fewer terms, each shared one counts for more.
_LITTLE_SAID = 25
_LITTLE_SAID_LIKENESS = 0.58
# The shares of a request's terms and of its files that must be those of other work, for it to join that.
_PLAIN_WORDS = 0.4
_PLAIN_FILES = 0.5
_PLAIN_WORDS_ALONE = 0.75


class Branch(Enum):
    """Where a session ended, seen from the earlier work. Each value is the likeness that it then needs to stay."""

    OWN = 0.55
    """On a branch that only this work has used."""
    SHARED = 0.85
    OTHER = 1.1


class Topic(NamedTuple):
    """What a piece of work is about."""

    terms: frozenset[str]
    files: frozenset[str]


class _Vocabulary:
    def __init__(self, turns: Sequence[Turn], notes: Iterable[str] = ()) -> None:
        asked = [text[:_MOST_CHARACTERS] for text in (*map(_request, turns), *notes) if text]
        said = _texts(turns, "conclusion", "narration", "plan", "approved")
        self.files = frozenset(_texts(turns, "changed", "deleted"))
        self.asked = frozenset[str]().union(*map(_terms, asked))
        self.counts = Counter(term for text in (*asked, *said) for term in _terms(text))
        self.of_files = _terms(" ".join(path.rpartition("/")[2].replace("_", " ") for path in self.files))
        self.terms = frozenset(self.counts) | self.of_files
        self.names = frozenset(_NAME.findall(" ".join([*asked, *said, *self.files, *_texts(turns, "command")])))


def looked_up(session: Session) -> str:
    """The workstream that the agent last read with `agent show NAME` before it did most of the session's work."""
    name = ""
    work_before = 0
    work = 0
    for step in (step for turn in session.record.turns for step in turn.steps):
        if step.kind == "command" and not step.status and (shown := workstream_shown(step.text)):
            if not name or work == work_before:  # Of several that it reads before it works, the last counts.
                name = shown
                work_before = work
        elif step.kind in ("changed", "deleted", "seen_change") or (step.kind == "command" and shell(step.text).parts):
            work += 1
    return name if work - work_before > work_before else ""


def stays_whatever_it_says(session: Session) -> bool:
    """A review, a quick question, or a session whose first message only tells the agent to go on."""
    opening = _opening(session)
    if not opening:
        return True
    goes_on = _only_says_to_go_on(opening.text) and bool(opening.of_kind("changed", "deleted", "command"))
    return goes_on or session.mode == "review" or is_quick_question(session)


def _only_says_to_go_on(text: str) -> bool:
    """Rules may come with it: they say how to work, and ask for no other work."""
    if not subject(text):
        return bool(text)
    message = message_of(text)
    if len(message.own) < len(message.pieces):  # It also has a paste or code.
        return False
    rest = [sentence for sentence in message.own if not is_rule(sentence, message)]
    return bool(rest) and not has(text, "new_task") and not subject(" ".join(rest))


def topic_of(sessions: Sequence[Session]) -> Topic:
    turns = [turn for session in sessions for turn in session.record.turns][-_EARLIER_TURNS:]
    return Topic(frozenset[str]().union(*map(_request_terms, turns)), frozenset(_texts(turns, "changed", "deleted")))


def names_any(session: Session, terms: frozenset[str]) -> bool:
    return any(_request_terms(turn) & terms for turn in session.record.turns[:_TURNS_COMPARED])


def match(session: Session, topic: Topic) -> float:
    """How well the session's first request and its files fit a piece of work. 0 unless they plainly do."""
    opening = _opening(session)
    asked = _request_terms(opening) if opening else frozenset()
    changed = frozenset(_texts(session.record.turns, "changed", "deleted"))
    words = overlap(asked, topic.terms)
    files = overlap(changed, topic.files)
    is_telling = len(topic.terms) < _TELLING_VOCABULARY
    if changed and topic.files:
        is_plain = words >= (_PLAIN_WORDS if is_telling else _PLAIN_WORDS_ALONE) and files >= _PLAIN_FILES
    else:
        is_plain = words >= _PLAIN_WORDS_ALONE and len(asked) >= _FEWEST_TERMS and is_telling
    return words + files if is_plain else 0.0


def is_unrelated(
    session: Session, earlier: Sequence[Session], notes: Sequence[str] = (), branch: Branch = Branch.SHARED
) -> bool:
    """`earlier` are the work's last few sessions, and `notes` the texts of its edits. In doubt it is related."""
    turns = session.record.turns
    if earlier and _carries_out_plan(session, earlier[-1]):
        return False
    # A session that moved to another branch hands on the work that it did there.
    new = _Vocabulary(turns[-_TURNS_COMPARED:] if branch is Branch.OTHER else turns[:_TURNS_COMPARED])
    each = [_Vocabulary(before.record.turns[-_EARLIER_TURNS:], notes) for before in earlier] or [_Vocabulary([], notes)]
    each = [old for old in each if len(old.terms) >= 2]
    return bool(each) and all(_differs(session, new, old, branch) for old in each)


def _differs(session: Session, new: _Vocabulary, old: _Vocabulary, branch: Branch) -> bool:
    # A request of very few words stands alone only if it led to changes, and all of them are in other files.
    has_other_files = bool(new.files and old.files) and new.files.isdisjoint(old.files)
    fewest = 2 if has_other_files else _FEWEST_TERMS
    if min(len(new.asked), len(old.terms)) < fewest or _is_follow_up(session, old, branch):
        return False
    if overlap(new.files, old.files) > _PLAIN_FILES and branch is not Branch.OTHER:
        return False
    return _likeness(new, old) < (_LITTLE_SAID_LIKENESS if len(new.terms) < _LITTLE_SAID else branch.value)


def _carries_out_plan(session: Session, before: Session) -> bool:
    opening = _opening(session)
    approved = opening.of_kind("approved") if opening and not opening.text else []
    proposed = _texts(before.record.turns[-2:], "plan", "approved")
    return bool(approved) and any(approved[0].text.partition("\n")[0] in plan for plan in proposed)


def _is_follow_up(session: Session, old: _Vocabulary, branch: Branch) -> bool:
    """A short session that opens with the earlier work's own words, or with too few to stand alone."""
    prompts = session.record.prompts
    if not prompts or len(prompts) > 2 or prompts[0] is not _opening(session):
        return False
    opening = _request_terms(prompts[0])
    words = " ".join(message_of(prompts[0].text).own[:20])
    if has(words, "new_task"):
        return False
    points_back = len(opening) < _SHORT_REQUEST and has(words, "pointer", "undo", "complaint")
    if branch is Branch.OTHER and len(old.terms) > _TELLING_VOCABULARY:
        return points_back
    is_brief = len(opening) < 2 * _SHORT_REQUEST
    echoes = is_brief and bool(opening & old.of_files or len(opening & old.asked) > 1)
    return points_back or echoes or overlap(opening, old.asked) > _ECHO


def _likeness(new: _Vocabulary, old: _Vocabulary) -> float:
    """The sum of four measures, each from 0 to 1."""
    lengths = [sum(count * count for count in words.counts.values()) for words in (new, old)]
    cosine = sum(count * old.counts[term] for term, count in new.counts.items()) / sqrt(lengths[0] * lengths[1] or 1)
    names = mutual_overlap(new.names, old.names)
    asked = overlap(new.asked, old.terms) * min(1, _TELLING_VOCABULARY / len(old.terms))
    return cosine + names + asked + overlap(new.files, old.files)


def _opening(session: Session) -> Turn | None:
    return next((turn for turn in session.record.turns if turn.is_the_users), None)


def _request(turn: Turn) -> str:
    """The user's message, or else the start of the plan that they approved."""
    plans = turn.of_kind("approved")
    return turn.text[:_MOST_CHARACTERS] or (plans[0].text[:_PLAN_OPENING] if plans else "")


def _request_terms(turn: Turn) -> frozenset[str]:
    return _terms(_request(turn))


def _texts(turns: Sequence[Turn], *kinds: str) -> list[str]:
    return [step.text[:_MOST_CHARACTERS] for turn in turns for step in turn.steps if step.kind in kinds]


def _terms(text: str) -> frozenset[str]:
    return subject(_EXTENSION.sub("", text))
