"""Every sentence that could enter a handoff, with who said it and where."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from warmstart.handoff.state.rules import RULE_CUES, is_pasted, is_rule
from warmstart.handoff.timeline import Exchange
from warmstart.text import terms as words
from warmstart.text.sentences import Sentence, sentence, split

Source = Literal["user", "agreement", "conclusion", "narration", "plan", "proposal"]

# How far back text is read in full. Further back, only the messages that can set or lift a rule are.
_USER_CHARACTERS = 45_000
_AGENT_CHARACTERS = 50_000
# Newer bans have the first claim to room, and this many overfill a handoff, so older rules could not be shown.
_ENOUGH_BANS = 150
_NARRATED_TURNS = 2
_SHORTEST_ECHO = 30
_ECHO_TURNS = 4
_SIDES = RULE_CUES | {"permit", "choice", "retract", "in_person"}


class Statement(Struct, frozen=True):
    sentence: Sentence
    turn: int
    source: Source
    position: int
    among: int
    """How many sentences its message has."""
    pasted: bool = False
    is_rule: bool = False
    repeated: bool = False
    """The user sent it in messages far apart, as they do a template."""

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def terms(self) -> frozenset[str]:
        return self.sentence.terms

    @property
    def by_user(self) -> bool:
        return self.source in ("user", "agreement")

    @property
    def only_rules(self) -> bool:
        """Not so in "fix the test, but do not touch billing/", which also asks for something."""
        if not self.is_rule:
            return False
        first, *joined = re.split(r"\. |。 ", self.text)
        if joined and not sentence(first).cues & RULE_CUES:
            return False
        clauses = (sentence(clause).cues for clause in re.split(r"[,;] |[，；]", self.text))
        return not any("request" in cues and not cues & RULE_CUES for cues in clauses)

    @property
    def only_permits(self) -> bool:
        return self.has("permit") and not self.has("request") and not self.sentence.asks

    def has(self, *cues: str) -> bool:
        return not self.sentence.cues.isdisjoint(cues)


def gather(timeline: Sequence[Exchange]) -> list[Statement]:
    """In the order said."""
    user_room, agent_room = _USER_CHARACTERS, _AGENT_CHARACTERS
    repeated: set[str] = set()
    bans: set[str] = set()
    turns = []
    for index in reversed(range(len(timeline))):
        exchange, found = timeline[index], []
        text = exchange.turn.text
        if user_room > 0 or index == 0:
            found += _from_user(timeline, index, _said_before(timeline, index))
        elif len(bans) < _ENOUGH_BANS and text not in repeated and _may_hold_rule(text):
            found += [
                said
                for said in _from_user(timeline, index, "")
                if said.is_rule or said.has("permit", "choice", "retract")
            ]
        user_room -= min(len(text), _USER_CHARACTERS // 10) + 100
        repeated.add(text)
        bans.update(said.text for said in found if said.is_rule and said.has("ban") and not said.pasted)
        if agent_room > 0 and not (exchange.aside and any(said.sentence.asks for said in found)):
            for source, reply in _replies(exchange, age=len(timeline) - 1 - index):
                agent_room -= len(reply)
                sentences = split(reply)
                found += [Statement(one, index, source, at, len(sentences)) for at, one in enumerate(sentences)]
        turns.append(found)
    return [said for found in reversed(turns) for said in found]


def last_reply(timeline: Sequence[Exchange], index: int) -> str:
    """What the user was looking at when they wrote turn `index`."""
    session = timeline[index].session
    before = next(
        (earlier for earlier in timeline[max(0, index - 8) : index][::-1] if earlier.session == session), None
    )
    replies = before.steps("conclusion", "plan") if before else []
    return replies[-1].text if replies else ""


def _replies(exchange: Exchange, age: int) -> Iterator[tuple[Source, str]]:
    # A conclusion supersedes what was said on the way to it.
    if age < _NARRATED_TURNS and not exchange.finished:
        yield from (("narration", step.text) for step in exchange.steps("narration")[-4:])
    for plan in exchange.steps("approved")[-1:] or exchange.steps("plan")[-1:]:
        if plan.text != exchange.message and (plan.kind == "approved" or (age == 0 and exchange.finished)):
            yield "plan" if plan.kind == "approved" else "proposal", plan.text
    yield from (("conclusion", step.text) for step in exchange.steps("conclusion")[-2:])


def _from_user(timeline: Sequence[Exchange], index: int, agents_words: str) -> list[Statement]:
    text = timeline[index].message
    # Users paste the agent's sentence back in order to question it.
    own = [
        one for one in split(text) if len(one.text) < _SHORTEST_ECHO or _bare(one.text).strip('"') not in agents_words
    ]
    if len(own) > 1 and "backref" in own[-1].cues and len(own[-1].terms) < 4:
        own[-2:] = [sentence(f"{own[-2].text} {own[-1].text}")]
    pasted = is_pasted(text) or not timeline[index].turn.text
    return [
        Statement(one, index, "user", position, len(own), pasted, is_rule(one, pasted))
        for position, one in enumerate(own)
    ]


def _said_before(timeline: Sequence[Exchange], index: int) -> str:
    """The agent's last replies."""
    earlier = timeline[max(0, index - _ECHO_TURNS) : index]
    replies = (step.text for exchange in earlier for step in exchange.steps("conclusion", "plan")[-1:])
    return _bare("\n".join(replies))


def _bare(text: str) -> str:
    return text.replace("`", "").replace("**", "")


def _may_hold_rule(text: str) -> bool:
    """Faster than splitting, for the thousands of old messages in a long log."""
    return any(not _SIDES.isdisjoint(names) for _, _, names in words.phrases(words.tokens(text.replace("\n", "; "))))
