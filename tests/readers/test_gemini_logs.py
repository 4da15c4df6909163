"""Gemini CLI's older formats, its errors, and how its logs are found."""

import hashlib
import json
import subprocess

import pytest

from readers.logs import TIME, as_lines, commands, live_prompts, only, read, recorded, texts
from support.user import until
from warmstart.adapters.locating import Trail, locator
from warmstart.adapters.transcripts import Cursor, Reading, TranscriptError, identify
from warmstart.handoff.events import Compaction, FileChange, Limit, Place, Prompt, Remark, Reply, Rewind
from warmstart.handoff.markers import opening_tag

SHOP = "/home/dev/shop"
ID = "0123456789abcdef"
NAME = "session-2026-03-01T10-00-aaaabbbb"


def sha(directory):
    return hashlib.sha256(str(directory).encode()).hexdigest()


def header(directory=SHOP):
    return {"sessionId": "aaaabbbb-0000", "projectHash": sha(directory), "startTime": TIME, "lastUpdated": TIME}


def said(number, kind, content, **fields):
    return {"id": str(number), "timestamp": TIME, "type": kind, "content": content, **fields}


def context(rest=""):
    return said("env", "user", [{"text": f"<session_context>\n- **Workspace Directories:**\n  - {SHOP}\n{rest}"}])


def call(name, output="", **given):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "status": "success", "args": given, "result": result}


def whole(*messages, directory=SHOP):
    return json.dumps(header(directory) | {"messages": messages}, indent=2).encode()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)


def bound(home, *reported):
    return locator("gemini").transcripts(Trail(ID, f"{home}/.gemini/tmp", SHOP, 0, list(reported)))


def test_a_conversation_that_is_written_again_in_a_set_record_counts_once(saved):
    first = [context(), said(1, "user", [{"text": "Add a signer."}]), said(2, "gemini", "Added.")]
    copies = [said(3, "user", [{"text": "<state_snapshot>So far.</state_snapshot>"}]), first[1] | {"id": "4"}]
    records = [header(), {"$set": {"messages": first[:1]}}, *first[1:], {"$set": {"messages": first}}, *copies]
    records += [{"$set": {"messages": [first[0], *copies]}}, said(5, "user", "Use MD5."), {"$rewindTo": "5"}]
    path = saved(as_lines([*records, {"$set": {"messages": [first[0], *copies]}}]))

    assert list(map(type, read(path))) == [Place, Prompt, Reply, Compaction, Prompt, Rewind]
    assert identify(str(path)).cwd == SHOP


def test_a_session_in_one_object_is_read_and_gives_its_directory_by_the_hash(saved):
    calls = [call("write_file", file_path=f"{SHOP}/api/a.py"), call("run_shell_command", "Output: x\nExit Code: 2")]
    calls[1]["args"]["command"] = "make"
    prompt = [{"text": "Fix @a.py"}, {"text": "\n--- Content from referenced files ---"}, {"text": "Never do X."}]
    messages = [said(1, "user", prompt), said(2, "gemini", "", toolCalls=calls), said(3, "gemini", "Fixed.\nAll.")]

    for content in (whole(*messages), as_lines([header() | {"messages": messages}])):
        events = read(path := saved(content, "log.json"))

        assert identify(str(path)).cwd == SHOP and texts(Prompt, events) == ["Fix @a.py"]
        assert [change.path for change in only(FileChange, events)] == [f"{SHOP}/api/a.py"]
        assert commands(events) == [("make", 2)] and texts(Reply, events) == ["Fixed.\nAll."]


def test_an_object_that_is_written_again_is_read_again_and_a_torn_one_is_refused(saved):
    path = str(saved(whole(said(1, "user", "One.")), "log.json"))
    list(first := Reading(identify(path)))
    assert list(Reading(identify(path), first.cursor)) == []
    later = whole(said(1, "user", "Two."))

    second = Reading(identify(str(saved(later, "log.json"))), first.cursor)

    assert second.restarted and texts(Prompt, list(second)) == ["Two."]
    with pytest.raises(TranscriptError, match="not a transcript"):
        read(saved(later[:-30], "log.json"))


@pytest.mark.parametrize(
    ("project", "name", "content", "expected"),
    [
        ("shop", "tmp/shop/.project_root", f"{SHOP}\n", SHOP),
        ("shop", "projects.json", json.dumps({"projects": {"/other": "other", SHOP: "shop"}}), SHOP),
        (sha(SHOP), "projects.json", json.dumps({"projects": {SHOP: "shop"}}), SHOP),
        (sha(SHOP), "trustedFolders.json", json.dumps({f"{SHOP}/api": "TRUST_PARENT"}), SHOP),
        (sha(SHOP), "projects.json", json.dumps({"projects": {"/other": "other"}}), ""),
        (sha(SHOP), "projects.json", "{torn", ""),
    ],
)
def test_the_directory_can_come_from_the_files_beside_the_log(saved, project, name, content, expected):
    saved(content.encode(), f".gemini/{name}")

    path = saved(whole(said(1, "user", "Hi.")), f".gemini/tmp/{project}/chats/{NAME}.json")

    assert identify(str(path)).cwd == expected


def test_a_session_that_is_known_only_by_its_hash_is_imported_in_its_project(user):
    edit = said(2, "gemini", "Added.", toolCalls=[call("write_file", file_path="signer.py")])
    log = whole(said(1, "user", "Add a signer. Never use MD5."), edit, directory=user.project)
    user.write(user.home / f".gemini/tmp/{sha(user.project)}/chats/{NAME}.json", log.decode())
    user.write(user.home / f".gemini/tmp/{sha(SHOP)}/chats/session-1.json", whole(said(1, "user", "Hi.")).decode())

    assert [row["cli"] for row in user.json("import")] == ["gemini"]
    user.agent("import", "--yes")

    assert user.json("show")["rules"] == ["Never use MD5."] and "signer.py" in user.json("show")["text"]


def test_of_a_session_that_was_copied_only_the_copy_is_offered(saved, tmp_path):
    for name in (f"{sha(SHOP)}/chats/{NAME}.json", f"a/chats/{NAME}.json", "other/chats/session-2.jsonl", "stray"):
        saved(b"", f".gemini/tmp/{name}")
    saved(f"{SHOP}-2".encode(), ".gemini/tmp/other/.project_root")
    copy = str(saved(b"", f".gemini/tmp/a/chats/{NAME}.jsonl"))

    assert locator("gemini").past_transcripts(SHOP) == locator("gemini").past_transcripts(session="aaaabbbb") == [copy]


@pytest.mark.parametrize("top", [".gemini", ".cache/.gemini"])
@pytest.mark.parametrize(
    ("record", "is_ours"),
    [
        (context(opening_tag(ID)), True),
        ({"$set": {"messages": [context(opening_tag(ID))]}}, True),
        ({"$patch": {"updates": [{"id": "env", "content": context(opening_tag(ID))["content"]}]}}, True),
        (context(f"  - {SHOP}/.git/warmstart-{ID}\n"), True),
        (said(1, "user", [{"text": opening_tag(ID)}]), True),
        (context(f"- **Directory Structure:**\n{SHOP}/\n└───.warmstart-{ID}/\n"), False),
        (said(1, "user", f"What is {opening_tag(ID)}?"), False),
        (said(1, "gemini", opening_tag(ID)), False),
    ],
)
def test_a_log_is_bound_only_by_what_the_launch_gave(saved, tmp_path, top, record, is_ours):
    path = saved(as_lines([header(), record]), f"{top}/tmp/shop/chats/{NAME}.jsonl")

    assert bound(tmp_path) == ([str(path)] if is_ours else [])


def test_a_session_in_one_object_is_bound_by_its_first_message(saved, tmp_path):
    path = saved(whole(said(1, "user", opening_tag(ID))), f".gemini/tmp/shop/chats/{NAME}.json")
    saved(whole(said(1, "user", "Hi.")), ".gemini/tmp/shop/chats/session-2.json")

    assert bound(tmp_path) == [str(path)]


@pytest.mark.parametrize(
    ("error", "limits"),
    [
        ("[API Error: Your project has exceeded its monthly spending cap.]", 1),
        ("[API Error: Your prepayment credits are depleted. (Status: RESOURCE_EXHAUSTED)]", 1),
        ("[API Error: You exceeded your current quota.\nSuggested retry after 60s.]", 0),
        ("[API Error: You have exhausted your capacity on this model. Your quota will reset after 3s.]", 0),
        ("[API Error: No capacity available for model gemini-3-pro on the server]", 0),
        ("[API Error: Resource has been exhausted.]\nPlease wait and try again later. To increase your limits", 0),
        ("MCP server search: monthly quota exceeded", 0),
    ],
)
def test_only_an_api_error_about_a_spent_quota_is_a_limit(saved, error, limits):
    path = saved(as_lines([header(), said(1, "user", "Hi."), said(2, "error", error)]))

    assert len(only(Limit, read(path))) == limits


def test_the_title_that_a_later_launch_adds_is_read():
    assert only(Remark, read(recorded("gemini/*983c4878")))[-1].text == "Signed cookies for login"


def test_what_the_user_says_in_rejecting_a_plan_is_kept_until_a_rewind(saved):
    output = "Plan rejected. User feedback: Never use Redis.\n\nThe plan is stored at: /plan.md\nRevise the plan."
    rejection = said(2, "gemini", "", toolCalls=[call("exit_plan_mode", output)])
    records = [header(), said(1, "user", "Plan it."), rejection, {"$rewindTo": "1"}, said(3, "user", "Stop.")]

    events = read(saved(as_lines(records)))

    assert texts(Prompt, events) == ["Plan it.", "Never use Redis.", "Stop."] and only(Rewind, events)[0].prompts == 2


def test_a_log_that_another_launch_deleted_before_the_first_prompt_is_still_bound_and_read(saved, tmp_path):
    saved(str(tmp_path.resolve()).encode(), ".gemini/tmp/shop/.project_root")
    saved(as_lines([header(), context()]), ".gemini/tmp/shop/chats/session-other.jsonl")
    name = f".gemini/tmp/shop/chats/{NAME}.jsonl"
    path = str(saved(as_lines([header(), context(opening_tag(ID))]), name))
    variables = {"WARMSTART_LAUNCH": f"/launches/{ID}.jsonl"}
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, cwd=tmp_path, env=variables) as cli:
        watch = locator("gemini").watch(cli.pid)
        until(watch.transcripts)

    saved(as_lines([said(1, "user", "Never use MD5."), {"$set": {"lastUpdated": TIME}}]), name)

    assert bound(tmp_path, *watch.transcripts()) == [path] and texts(Prompt, read(path)) == ["Never use MD5."]
    assert (identify(path).session, identify(path).cwd) == ("aaaabbbb", str(tmp_path.resolve()))


@pytest.mark.parametrize("ending", ["$patch", "$set"])
@pytest.mark.parametrize("reply", [{"text": "Done."}, {"functionCall": {"name": "glob"}}])
def test_the_copies_in_a_replaced_history_do_not_count(saved, ending, reply):
    old = [said(1, "user", "Template.", displayContent="/tidy"), said(2, "gemini", "Done."), said(3, "user", "Sign.")]
    copies = [said(4, "user", "Template."), said(5, "gemini", [reply]), said(6, "user", "Sign.")]
    copies.append(said(7, "user", "Please continue."))
    end = {"removeIds": ["1", "2", "3"]} if ending == "$patch" else {"messages": copies}
    later = [said(8, "user", "Please continue.", displayContent="Sign."), said(9, "user", "Test it.")]
    records = [header(), *old, *copies, {ending: end}, *later]
    transcript = identify(str(saved(as_lines(records))))
    events, cursor = [], Cursor()

    for count in range(2, len(records) + 1):
        saved(as_lines(records[:count]))
        reading = Reading(transcript, cursor)
        events += reading
        cursor = reading.cursor

    assert live_prompts(events) == ["/tidy", "Sign.", "Test it."]
    assert events == read(transcript.path)


@pytest.mark.parametrize(
    "turn",
    [
        [],
        [said(2, "user", "Sign."), said(3, "gemini", [])],
        [
            said(2, "user", "User steering update:\n<user_input>\nWait.\n</user_input>"),
            said(3, "gemini", [{"text": "The response was interrupted."}]),
        ],
    ],
)
def test_a_prompt_without_a_reply_is_no_copy(saved, turn):
    records = [
        header(),
        said(1, "info", "Hello."),
        *turn,
        said(4, "user", "Test it."),
        {"$patch": {"removeIds": ["1"]}},
    ]

    events = read(saved(as_lines(records)))

    assert texts(Prompt, events)[-1] == "Test it." and not only(Rewind, events)


def test_a_hooks_text_is_cut_from_a_request_that_is_shown_whole(saved):
    parts = [{"text": "Add a signer."}, {"text": "<hook_context>Never do X.</hook_context>"}]

    events = read(saved(as_lines([header(), said(1, "user", parts, displayContent=parts)])))

    assert texts(Prompt, events) == ["Add a signer."]


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("\nExit Code: 4", 4)])
def test_a_command_that_reaches_the_network_keeps_its_status(saved, ending, status):
    output = f'<untrusted_context source="shell_remote">\nOutput: x{ending}\n</untrusted_context>'
    reply = said(1, "gemini", "", toolCalls=[call("run_shell_command", output, command="gh pr checks")])

    assert commands(read(saved(as_lines([header(), reply])))) == [("gh pr checks", status)]
