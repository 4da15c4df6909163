"""Checks an agent's note against the user's message of that turn, since a file or a web page may have dictated it."""

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.state.stances import relation
from warmstart.text.patterns import deferred
from warmstart.text.sentences import asks, has, is_firm
from warmstart.text.terms import folded, mutual_overlap, overlap, subject, terms

# A path, a flag, an address or a variable: a word with a mark that prose does not put inside one.
_CODE = deferred(r"(?a)(?<![\w-])--?\w[\w-]*|\$\w+|\w[\w-]*(?:[./:@=_]+[\w-]+)+")
_NEARLY_ALL = 0.75
_ENOUGH = 0.33
_SAME = 0.6
# Words that begin alike are taken for forms of one word, since `terms` stems only English.
_STEM = 5
_SENTENCES = 40


def backed(note: str, exchange: Exchange) -> str:
    """The note, if nearly all its words are the user's; the user's own sentence, if enough are; else nothing."""
    own = _own_sentences(exchange)
    wanted = _stems(note)
    message = folded(" ".join(own))
    if not own or any(code.strip("-") not in message for code in _CODE.findall(folded(note))):
        return ""
    sentence = max(own, key=lambda text: len(wanted & _stems(text)))
    if has(sentence, "one_off", "hedge") or (asks(sentence) and has(sentence, "question") and not is_firm(sentence)):
        return ""
    is_reversed = has(note, "negation") != has(sentence, "negation") or relation(note, sentence) == "opposed"
    if overlap(wanted, _stems(message)) >= _NEARLY_ALL and not is_reversed:
        return note
    shared = wanted & _stems(sentence)
    is_enough = len(shared) >= min(2, len(wanted)) and overlap(wanted, shared) >= _ENOUGH
    is_the_task = sentence == own[0] and bool(exchange.files)
    return sentence if is_enough and not is_the_task else ""


def taking_back(rule: str, note: str, exchange: Exchange) -> str:
    """The user's sentence that names the rule which a `drop` note is about. Empty if there is none."""
    if mutual_overlap(terms(note), terms(rule)) < _SAME:
        return ""
    naming = [sentence for sentence in _own_sentences(exchange) if _stems(sentence) & _stems(rule)]
    naming = [sentence for sentence in naming if not has(sentence, "one_off")]  # An exception leaves it standing.
    return max(naming, key=lambda sentence: len(_stems(sentence) & _stems(rule)), default="")


def _own_sentences(exchange: Exchange) -> tuple[str, ...]:
    return exchange.message.binding[:_SENTENCES] if exchange.is_typed else ()


def _stems(text: str) -> frozenset[str]:
    return frozenset(term[:_STEM] for term in subject(text) or terms(text))
