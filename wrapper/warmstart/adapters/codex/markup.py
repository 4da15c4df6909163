"""Tells what the user and the agent said from the text that Codex and its apps write around it."""

import html
import json
import re

from warmstart.adapters.readers import objects, string

_INSERTED_STARTS = (
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested",
    "Warning: The maximum number of unified exec",
    "<image",
    "</image>",
)
_KNOWN_TAGS = """
    environment_context user_instructions user_action user_shell_command turn_aborted subagent_notification skill
    hook_prompt goal_context codex_internal_context recommended_plugins heartbeat
""".split()
_OPENING_TAG = re.compile(r"<([a-zA-Z][\w-]{0,60})[ >]")
_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_DIRECTIVE = re.compile(r"^::(?!code-comment)[a-z][a-z-]{0,40}\{.*\n?", re.MULTILINE)
_CITATION = re.compile("\ue200[^\ue200\ue201]*+\ue201|【[^【】†]*+†[^【】]*+】")
_COMMENT = re.compile(r"^::code-comment\{(.*)\n?", re.MULTILINE)
_ATTRIBUTE = re.compile(r'\b(title|body|file)="((?:[^"\\]|\\.)*+)"')

PLAN_START = "PLEASE IMPLEMENT THIS PLAN:"
PLAN_APPROVAL = "Implement the plan."
INIT_START = "Generate a file named AGENTS.md that serves as a contributor guide"
ANSWERS_TAG = "<send_user_message_question_reply>"
IMPORT_MARK = "<EXTERNAL SESSION IMPORTED>"


def is_inserted(text: str, *, any_tag: bool) -> bool:
    """Whether Codex wrote this text in the user's name.

    With `any_tag`, a text that is wholly inside any tag counts. That suits the model's input, where each release of
    Codex adds new tags.
    """
    text = text.strip()
    if (tag := _OPENING_TAG.match(text)) and (any_tag or tag[1] in _KNOWN_TAGS) and text.endswith(f"</{tag[1]}>"):
        return True
    return text == IMPORT_MARK or (any_tag and text.startswith(_INSERTED_STARTS))


def request_in(text: str) -> str:
    """The user's request, without the open files and attachments that the IDE extension and the app put first."""
    text = text.strip()
    if text.startswith(("#", "<")) and (heading := _REQUEST_HEADING.search(text)):
        return text[heading.end() :].strip()
    return text


def delegated_request(output: str) -> str:
    if not output.startswith("<codex_delegation>"):
        return ""
    return _inside("input", output)


def answers_in(text: str) -> list[tuple[str, str]]:
    """Each question and its answer, in the message with which the user replies while the agent works on."""
    try:
        replies = json.loads(text.removeprefix(ANSWERS_TAG).rpartition("</")[0])
    except (ValueError, RecursionError):
        return []
    found = objects(replies if isinstance(replies, list) else [replies])
    return [(string(reply.get("question")), answer) for reply in found if (answer := string(reply.get("answer")))]


def spoken_in(text: str) -> str:
    """What the user said, if the text comes from a voice session. Any other text is returned as it is."""
    if not text.startswith("<realtime_delegation>"):
        return text
    if _inside("source", text) != "transcript_tail_flush":
        return _inside("input", text)
    lines = _inside("transcript_delta", text).splitlines()
    return "\n".join(line.removeprefix("user:").strip() for line in lines if line.startswith("user:"))


def _inside(tag: str, text: str) -> str:
    return html.unescape(text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]).strip()


def clears_goal(text: str) -> bool:
    """Whether this is Codex's note to the model that the user cleared the goal. No event records that (0.177.3)."""
    return text.startswith('<codex_internal_context source="user_goal">\nUser cleared the goal')


def split_plan(reply: str) -> tuple[str, str]:
    """A reply without its proposed plan, and that plan."""
    before, tag, rest = reply.partition("<proposed_plan>")
    if not tag or (before and not before.endswith("\n")):
        return reply, ""
    plan, _, after = rest.partition("</proposed_plan>")
    return f"{before.strip()}\n\n{after.strip()}".strip(), plan.strip()


def split_comments(reply: str) -> tuple[str, list[str]]:
    """A reply without the desktop app's inline review comments, and those comments."""
    if "{" not in reply or "::code-comment{" not in reply:
        return reply, []
    comments = [dict(_ATTRIBUTE.findall(line)) for line in _COMMENT.findall(reply)]
    findings = [finding(found.get("title", ""), found.get("file", ""), found.get("body", "")) for found in comments]
    return _COMMENT.sub("", reply).strip(), list(filter(None, findings))


def finding(title: str, place: str, body: str) -> str:
    heading = f"{title} ({place})" if title and place else title
    return ": ".join(filter(None, [heading.strip(), body.strip()]))


def without_markup(reply: str) -> str:
    """Without the citations and directives that only Codex's apps can show."""
    # Each test looks for a single character first, which is many times faster than looking for several.
    if "<" in reply and "<oai-mem-citation>" in reply:
        before, _, rest = reply.partition("<oai-mem-citation>")
        if "</oai-mem-citation>" in rest:
            reply = before + rest.rpartition("</oai-mem-citation>")[2]
    if "{" in reply and "::" in reply:
        reply = _DIRECTIVE.sub("", reply)
    if "\ue200" in reply or "†" in reply:
        reply = _CITATION.sub("", reply)
    return reply.removesuffix(IMPORT_MARK).strip()


def summary_in(message: str) -> str:
    """A compaction's summary, without the line that introduces it to the model."""
    if message.startswith("Another language model"):
        message = message.partition("\n")[2]
    return message.strip()
