"""The line before a session and the line after it."""

from __future__ import annotations

from warmstart import adapters
from warmstart.handoff.markdown.page import MAIN_GOALS
from warmstart.messages import age, count, shell_word
from warmstart.store.workstream import session_key, short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from warmstart.adapters.contract import Invocation
    from warmstart.capture.intake import CaptureResult
    from warmstart.launch.plan import Plan
    from warmstart.store.project import Project
    from warmstart.store.workstream import Workstream
OTHERS_LISTED = 4
LONGEST_QUOTE = 70
HOOK_IS_OFF = (
    "{} did not run our hook, so it is given a path to read instead. To be asked again:  agent setup --ask-again"
)
STILL_SAVING = "still saving the handoff; the next session will have it."


def start_line(plan: Plan, invocation: Invocation) -> str:
    workstream, handoff = plan.workstream, plan.handoff
    if not (workstream and handoff):
        subject = f"starting {plan.request.new}" if plan.request.new else "starting fresh"
    elif plan.delivery.with_handoff:
        when, size = age(plan.at + plan.shift - handoff["at"]), count(handoff["tokens"], "token")
        subject = f"{workstream.name} v{handoff['version']} ({when}, from {handoff['source']}, {size})"
    else:
        subject = "resuming a session"
    sentences = [f"{subject}, {plan.mode} mode."]
    if handoff and plan.delivery.with_handoff:
        sentences += [f"Goal: {_quoted(shown['text'])}" for shown in handoff["items"] if shown["kind"] in MAIN_GOALS][
            :1
        ]
    if workstream and workstream.branch and plan.project.checkout.label not in workstream.branches:
        sentences.append(f"It was last on {workstream.branch}.")
    if others := [
        card["name"] for card in plan.project.prepared.latest if not workstream or card["id"] != workstream.id
    ]:
        sentences.append(
            f"{'Also here' if handoff else 'Recent'}: {', '.join(others[:OTHERS_LISTED])} (`agent --resume`)."
        )
    if plan.others:
        sentences.append("It is also open in another terminal; `agent --new` keeps them apart.")
    if workstream and _resumes_behind(plan, invocation):
        words = [workstream.name, plan.adapter.name, *plan.request.args]
        command = " ".join(map(shell_word, words)) + ("" if invocation.takes_message else " SESSION_ID")
        sentences.append(
            f"It will not see the newer work in {workstream.name}. For that, run: agent --resume {command}"
        )
    return " ".join(sentences)


def _resumes_behind(plan: Plan, invocation: Invocation) -> bool:
    if not plan.workstream or not plan.handoff or plan.delivery.with_handoff:
        return False
    if plan.adapter.has_hook or plan.delivery.by_hook:
        return False
    if invocation.session:
        from warmstart.store import sessions

        return sessions.has_news_for(plan.workstream, session_key(plan.adapter.name, invocation.session))
    return plan.workstream.cli != plan.adapter.name or plan.workstream.edited >= plan.workstream.active


def exit_line(outcome: CaptureResult, cli: str, project: Project) -> str:
    sentences = [f"{outcome.warning.rstrip('.')}. The handoff does not have that session."] if outcome.warning else []
    if (workstream := outcome.workstream) and not project.settings.quiet:
        sentences += _saved(outcome, workstream) if outcome.tokens else [STILL_SAVING]
        if outcome.left:
            move = f"agent move {short_id(outcome.session)} --to {shell_word(outcome.left)}"
            sentences.append(f"It looks unrelated to {outcome.left}, so it is kept apart. If it is not:  {move}")
        if outcome.damaged_lines:
            sentences.append(f"Skipped {count(outcome.damaged_lines, 'damaged line')}.")
    if workstream and outcome.limited:
        sentences.append(_way_on(project, cli, workstream.name))
    elif workstream and outcome.is_cut_off and adapters.load(cli).finishes_turns_after_quit:
        command = f"agent {_resuming(workstream.name)}--go {cli}"
        sentences.append(
            f"The last turn stopped unfinished, and does not go on in the background. Go on with: {command}"
        )
    return " ".join(sentences)


def _way_on(project: Project, cli: str, name: str) -> str:
    from warmstart.launch.successor import successor, until, why_none

    reached = f"Usage limit reached{until(project, cli)}."
    if not (other := successor(project, cli)):
        return f"{reached} {why_none(project, cli)}"
    return f"{reached} Continue with: agent {_resuming(name)}--go {other}"


def _resuming(name: str) -> str:
    return f"--resume {shell_word(name)} " if name else ""


def _saved(outcome: CaptureResult, workstream: Workstream) -> list[str]:
    place = f" in {outcome.elsewhere}" if outcome.elsewhere else ""
    sentences = [f"saved {workstream.name} v{workstream.version}{place} ({count(outcome.tokens, 'token')})."]
    goals, rules = ([shown["text"] for shown in outcome.learnt if shown["kind"] == kind] for kind in ("goal", "rule"))
    others = {
        "decision": sum(shown["section"] == "Decisions" for shown in outcome.learnt),
        "finding": sum(shown["kind"] == "finding" and shown["text"][0].isdecimal() for shown in outcome.learnt),
    }
    if goals or not workstream.goal:
        sentences.append(f"Goal: {_quoted(goals[0])}" if goals else "No goal found.")
    if rules:
        sentences.append(f"+{count(len(rules), 'rule')}: {_quoted(rules[-1])}")
    return sentences + [f"+{count(number, noun)}." for noun, number in others.items() if number]


def _quoted(text: str) -> str:
    return f"“{text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1].rstrip() + '…'}”"
