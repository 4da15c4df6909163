"""The documents that the user named, such as a plan or a specification. Later messages just say "the plan"."""

from warmstart.handoff.session.exchanges import Exchange
from warmstart.handoff.state.state import State
from warmstart.text.patterns import deferred

# With its folder, and not as part of a web address.
_PATH = deferred(r"(?i)(?<![\w./:~-])(?:[\w.~-]{0,80}/){1,10}[\w.-]{1,120}\.(?:md|rst|adoc|pdf)(?![\w/])")
_MOST_KEPT = 2
_SENTENCES = 10


def take(state: State, exchange: Exchange) -> None:
    if exchange.role != "work" or not exchange.is_typed:
        return
    for sentence in exchange.message.own[:_SENTENCES]:
        for path in _PATH.findall(sentence) if "/" in sentence else ():
            state.documents.pop(path, None)
            state.documents[path] = exchange.at
    state.documents = dict(list(state.documents.items())[-_MOST_KEPT:])
