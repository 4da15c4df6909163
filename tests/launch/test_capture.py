import json
import os
import signal
import time
from pathlib import Path

import pytest
import zstandard

from support.logs import CodexLog
from support.user import TASK, until

pytestmark = pytest.mark.on_terminal

EACH_CLI = pytest.mark.parametrize("cli", ["claude", "codex"])


@EACH_CLI
def test_rule_survives_a_power_cut(user, cli):
    user.start(cli).say(TASK).kill_everything()

    assert "Do not touch billing/." in user.peek("codex").briefing
    until(lambda: not user.stored("launches/*"))


@pytest.mark.parametrize("ending", ["terminal closed", "relay killed"])
def test_the_session_is_saved_when_it_ends_badly(user, ending):
    session = user.start("claude").say(TASK)

    if ending == "terminal closed":
        os.dup2(os.pipe()[0], session.child.child_fd)
    else:
        session.child.kill(signal.SIGKILL)

    until(lambda: not user.processes())
    assert "billing" in user.stored("workstreams/*/handoff.json")[0].read_text()


def test_without_hooks_the_marker_finds_the_transcript(user):
    user.work("claude", STAND_IN_NO_HOOKS="1")

    assert "billing" in user.agent("show")


@EACH_CLI
def test_a_cli_that_writes_nothing_adopts_no_other_log(user, cli):
    user.seed("auth")
    session = user.start(cli, STAND_IN_NO_HOOKS="1")
    marker = session.briefing.splitlines()[0]
    user.past(cli, f"Paginate the orders endpoint. I saw {marker} in ps.")

    session.quit()

    assert user.json("show")["version"] == 1


@EACH_CLI
def test_two_sessions_in_one_directory_keep_their_own_transcripts(user, cli):
    first, second = user.start(f"agent --new auth {cli}"), user.start(f"agent --new api {cli}")
    first.say(TASK)
    second.say("Paginate the orders endpoint.")

    first.quit()
    second.quit()

    assert user.json("show", "auth")["goal"] == ["Move login to signed cookies."]
    assert user.json("show", "api")["goal"] == ["Paginate the orders endpoint."]


@EACH_CLI
def test_both_tasks_around_a_clear_are_kept_and_the_second_is_current(user, cli):
    session = (
        user.start(cli).say(TASK, edit="a.py").order("clear").say("Paginate the orders endpoint.", edit="b.py").quit()
    )

    assert [row["sessions"] for row in user.json("list")] == [1, 1]
    assert user.json("show")["goal"][0] == "Paginate the orders endpoint."
    assert "billing" in session.briefing or "still being saved" in session.briefing


def test_compaction_restores_the_rules_as_they_now_stand(user):
    user.seed("auth")

    session = user.start("claude").say("Carry on. Never use MD5.").order("compact").quit()

    assert "- Do not touch billing/.\n- Never use MD5." in session.seen["hooks"][0]
    assert "details were lost: read a file again" in session.seen["hooks"][0]


def test_show_during_a_session_is_a_checkpoint(user):
    session = user.start("codex").say(TASK)
    assert user.json("show")["version"] == user.json("show")["version"] == 1

    session.say("Never use MD5.").quit()

    assert (user.json("show")["version"], user.json("list")[0]["sessions"]) == (2, 1)


def test_native_resume_in_claude_hears_what_others_did_and_only_that(user):
    first = user.work("claude").seen["session"]
    assert user.peek(f"claude --resume {first}").seen["hooks"] == []
    user.work("codex", "Carry on. Never use MD5.")

    resumed = user.peek(f"claude --resume {first}")

    assert "Never use MD5." in resumed.seen["hooks"][0] and "# Handoff" not in resumed.seen["system"]


def test_a_resumed_session_stays_in_its_workstream(user):
    first = user.work("agent --new auth claude").seen["session"]
    user.seed("api", "Paginate the orders endpoint.")

    resumed = user.work(f"claude --resume {first}", "Never use MD5.")

    assert "Paginate" not in json.dumps(resumed.seen)
    assert "MD5" in user.agent("show", "auth") and "MD5" not in user.agent("show", "api")


def test_without_its_hook_a_resumed_codex_is_told_what_to_run_and_that_works(user):
    user.env["WARMSTART_INJECT"] = "system"
    first = user.work("agent --new auth codex").seen["session"]
    assert "For that, run" not in user.peek(f"codex resume {first}").screen
    user.work("claude", "Carry on. Never use MD5.")

    assert f"run: agent --resume auth codex resume {first}" in user.peek(f"codex resume {first}").screen
    resumed = user.work(f"agent --resume auth codex resume {first}", "Never rename the table.")

    assert "Never use MD5." in resumed.seen["prompt"]
    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use MD5.", "Never rename the table."]


def test_a_rollout_without_a_marker_is_found_among_the_open_files(user):
    old = user.past("codex", at=time.time() - 3 * 86400)
    keep_open = f"#!/bin/sh\nexec 5>>'{old.path}'; echo waiting; read -r _\n"
    (user.real / "codex").write_text(keep_open)
    terminal = user.spawn("codex resume --last").expect("waiting")

    until(lambda: old.path in user.stored("launches/*.jsonl")[0].read_text())
    terminal.child.sendline()

    assert terminal.end() == 0 and "billing" in user.agent("show")


def test_the_pasted_exit_hint_brings_the_users_file_and_no_stale_handoff(user):
    user.seed("auth")
    mine = user.write(user.home / "mine.md", "MY-OWN-TEXT")
    first = user.work(f"claude --append-system-prompt-file {mine}")
    user.agent("show")
    hint = f"claude {' '.join(first.seen['args'])} --resume {first.seen['session']}"

    assert user.peek(hint).briefing.count("MY-OWN-TEXT") == 1
    assert user.peek(hint, WARMSTART="off").briefing.endswith(f"{mine}\n")
    assert "# Handoff" not in user.peek(hint).briefing


def test_the_users_own_system_prompt_is_not_kept(user):
    session = user.work("claude --append-system-prompt MY-OWN-TEXT")
    until(lambda: not user.processes())

    assert "MY-OWN-TEXT" in session.briefing and "MY-OWN-TEXT" not in user.all_stored()


def test_a_transcript_that_moves_during_the_session_is_followed(user):
    session = user.start("claude").say(TASK)
    path = Path(session.seen["transcript"])
    path.parent.rename(path.parent.with_name("elsewhere"))

    session.quit()

    assert "billing" in user.agent("show")


def test_an_unknown_format_warns_and_the_old_handoff_stays(user):
    user.seed("auth")

    line = user.exit_line("claude", lambda cli: user.write(Path(cli.seen["transcript"]), '{"v": 9, "said": "hi"}\n'))

    assert "unknown format" in line and user.json("show")["version"] == 1
    assert "unknown format" in (user.data / "errors.log").read_text()


def test_a_deleted_log_leaves_the_handoff_whole(user):
    transcript = user.work("codex").seen["transcript"]
    user.agent("show")

    os.unlink(transcript)

    assert "billing" in user.peek("claude").briefing


def test_a_compressed_and_archived_log_imports_by_its_id(user):
    log = user.past("codex")
    packed = zstandard.compress(Path(log.path).read_bytes())
    user.write(user.home / ".codex/archived_sessions" / f"{Path(log.path).name}.zst", packed)
    os.unlink(log.path)

    user.agent("import", log.session)

    assert "billing" in user.agent("show")


def test_a_backtrack_replaces_the_turns_that_it_dropped(user):
    session = user.start("codex").say(TASK).say("Never use MD5.")
    assert "MD5" in user.agent("show")
    base = Path(session.seen["transcript"])
    records = [json.loads(line) | {"ordinal": n} for n, line in enumerate(base.read_text().splitlines())]
    base.write_text("".join(json.dumps(record) + "\n" for record in records))
    thread = session.seen["session"]
    later = CodexLog(base.with_name(f"{base.stem}_{thread[:-1]}x.jsonl"), thread, user.project)
    cut = {"thread_id": thread, "end_ordinal_exclusive": 5}
    later.write(records[0] | {"payload": records[0]["payload"] | {"history_base": cut}})
    later.turn("Never use SHA-1.").close()

    session.quit()

    assert user.json("show")["rules"] == ["Do not touch billing/.", "Never use SHA-1."]


def test_work_after_the_clock_was_set_back_is_still_the_newest(user):
    future = time.time() + 86400
    user.agent("import", user.past("claude", "Add caching. Never use Redis.", at=future - 60).path)
    user.turn_clock(-86400)

    user.work("codex", "Redis is allowed now. Never use MD5.")

    rules = user.json("show")["rules"]
    assert rules == ["Never use Redis.", "Redis is allowed now.", "Never use MD5."]


def test_an_unreadable_log_is_named_once_and_read_when_it_has_changed(user):
    session = user.start("claude").say("Add a signer. Never use MD5.", edit="a.py")
    (log,) = user.home.glob(".claude/projects/*/*.jsonl")
    whole = log.read_bytes()
    log.write_text('{"from": "a later release"}\n')

    session.quit()
    until(lambda: not user.processes())

    assert "unknown format" not in user.peek("codex").screen
    until(lambda: not user.stored("launches/*.jsonl"))
    assert "not captured" in user.agent("doctor", status=None)

    log.write_bytes(whole)

    assert "Never use MD5." in user.agent("show") and not user.stored("launches/*")
    assert (user.data / "errors.log").read_text().count("reading a transcript") == 1
    assert "claude last launch: just now, briefed in its instructions, captured" in user.agent("doctor", status=None)


def test_work_that_was_deleted_does_not_come_back_with_its_log(user):
    session = user.start("agent --new auth claude").say("Add a signer.", edit="a.py")
    user.agent("show")
    (log,) = user.home.glob(".claude/projects/*/*.jsonl")
    whole = log.read_bytes()
    log.write_text('{"from": "a later release"}\n')
    session.quit()
    until(lambda: not user.processes())

    user.agent("rm", "auth", "--yes")
    log.write_bytes(whole)

    assert user.json("list") == []
