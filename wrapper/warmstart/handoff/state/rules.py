"""Which of a user's sentences are plainly rules."""

from warmstart.handoff.compare import stance
from warmstart.handoff.session.record import Record
from warmstart.text.sentences import LONGEST_LEAD_IN, Sentence, split

RULE_CUES = frozenset({"ban", "banned", "rule"})
_COMMANDS = ("never", "always", "do not", "don't", "don’t", "rules", "constraints", "不要", "禁止", "必须", "必須")
_PASTED_SIZE = 1200


def standing_rules(record: Record) -> list[str]:
    """The session's rules that make sense on their own, once each, in the order said."""
    found = (
        sentence.text
        for turn in record.prompts
        for sentence in split(turn.text)
        if is_rule(sentence, is_pasted(turn.text)) and not sentence.only_points
    )
    return list(dict.fromkeys(found))


def is_rule(sentence: Sentence, pasted: bool) -> bool:
    """A pasted plan or review is full of "must" and "only", so there it takes an outright command."""
    reserves = {"narration", "in_person"} <= sentence.cues  # "I'll run it myself" tells the agent not to.
    if not (reserves or sentence.cues & RULE_CUES) or sentence.cues & {"hedge", "passing", "question"}:
        return False
    if (sentence.asks and "ban" not in sentence.cues) or (pasted and not sentence.text.lower().startswith(_COMMANDS)):
        return False
    if sentence.leads_in and len(sentence.text) <= LONGEST_LEAD_IN:
        return False
    subject = stance(sentence.text)
    return bool(subject.wanted or subject.refused)


def is_pasted(message: str) -> bool:
    """Whether a message is mostly a document that someone else, or another agent, wrote."""
    marks = message.count("\n#") + message.count("**") + message.count("`") // 4
    return len(message) > _PASTED_SIZE and (marks > 2 or len(message) > 3 * _PASTED_SIZE)
