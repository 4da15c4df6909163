import unicodedata

import pytest

WHY = "I dropped the lock around the counters, since it made reads 2.3 times slower."


@pytest.fixture
def past(user):
    session = user.start("agent --new stats claude").say("Add statistics to the cache.", edit="stats.py", reply="")
    session.order("shell", "git add -A && git commit -qm 'Count hits'").order("reply", WHY).quit()
    user.seed("deps", "Update the lock file.")
    return user


def test_a_loose_question_gets_a_dated_quotation(past):
    first = past.agent("search", "why did we drop locking on the counter?").splitlines()[0]

    hit = past.json("search", "drop locking counter")[0]
    assert first == f"stats\t{hit['at'][:10]} agent: “{WHY}”"
    assert {"name", "project", "record", "text"} <= hit.keys()


def test_the_answer_stays_within_its_room(user):
    user.seed("long", reply=" ".join(f"The lock number {n} is slow under load." for n in range(200)))

    assert 1500 < len(user.agent("search", "lock").encode()) <= 2000


def test_any_script_is_found_whatever_its_accents(user):
    decomposed = unicodedata.normalize("NFD", "ダウンロード")
    text = f"İstanbul, facturación, Łódź, Ольга, Αθήνα, 修复导出按钮, {decomposed}, 캐시를"
    user.seed("words", reply=text)

    for word in ("istanbul", "FACTURACION", "lodz", "ОЛЬГА", "αθηνα", "为什么导出失败", "ダウンロード", "캐시"):
        assert user.json("search", word)[0]["text"] == text


@pytest.mark.parametrize("question", ['"lock', "lock AND NOT (", "files: lock*", "NEAR(lock)", "-lock", "lock\udcff"])
def test_operators_are_text(past, question):
    assert "lock" in past.agent("search", question)


@pytest.mark.parametrize("question", ["the and of", "?!", "unicorn"])
def test_nothing_found_is_said(past, question):
    assert "nothing found" in past.refused("search", question, status=1)


def test_a_long_question_is_refused(user):
    assert "the limit is 1,000" in user.refused("search", "word " * 300)


@pytest.mark.parametrize("path", ["stats.py", "./stats.py", "{root}/stats.py", "STATS.PY"])
def test_a_file_has_its_request_reply_and_commit(past, path):
    shown = past.agent("search", "--file", path.format(root=past.project))

    assert [line.partition(": ")[2] for line in shown.splitlines()] == [
        "“Add statistics to the cache.”",
        f"“{WHY}”",
        "“Count hits”",
    ]


def test_a_file_with_a_like_name_is_another(user):
    user.work("claude", edit="old_stats.py")

    assert "nothing found" in user.refused("search", "--file", "stats.py", status=1)


def test_notes_are_found_too(past):
    past.agent("note", "decided", "Refresh tokens last a week.", "--to", "deps")

    assert past.json("search", "how long do refresh tokens last")[0]["speaker"] == "note"


RULE = "Never push to main."


@pytest.fixture
def ruled(user):
    user.start("agent --new csv claude").say(f"Add an export. {RULE}", edit="a.py").say(RULE, edit="b.py").quit()
    return user


def test_a_passage_says_if_its_rule_was_dropped_since(ruled):
    ruled.agent("note", "drop", RULE)

    found = ruled.agent("search", "push")

    assert f"user (later dropped): “{RULE}”" in found and "user (a rule in it was later dropped): “Add an" in found
    assert ruled.json("search", "--file", "a.py")[0]["dropped"] == "part"


@pytest.mark.parametrize(
    "commands",
    [
        [("note", "drop", RULE), ("undo",)],
        [("note", "drop", RULE), ("note", "rule", RULE)],
        [("note", "next", "Push to main"), ("note", "drop", "Push to main")],
    ],
)
def test_a_rule_in_force_is_never_said_to_be_dropped(ruled, commands):
    for command in commands:
        ruled.agent(*command)

    assert ruled.json("show")["rules"] == [RULE]
    assert {hit["dropped"] for hit in ruled.json("search", "push")} == {""}


def test_a_note_that_was_dropped_and_made_again_is_found(ruled):
    for kind, count in (("decided", 1), ("drop", 0)):
        ruled.agent("note", kind, "Quote the export's cells.")
        assert [hit["speaker"] for hit in ruled.json("search", "quote export cells")].count("note") == count

    ruled.agent("note", "decided", "Quote the export's cells.")

    assert [hit["speaker"] for hit in ruled.json("search", "quote export cells")].count("note") == 1


def test_the_question_of_a_running_session_is_not_its_own_answer(past):
    session = past.start("agent --new ask claude").say("Why did we drop the lock on the counters?", reply="")

    session.order("shell", f"agent search why drop the lock on counters >{past.home}/seen").quit()

    seen = (past.home / "seen").read_text()
    assert WHY in seen and "Why did we" not in seen


def test_move_erase_rm_and_the_off_switch_reach_it(past):
    past.agent("alias", "counting", "stats")
    past.agent("move", past.json("log", "counting", "--sessions")[0]["session"], "--to", "deps")
    assert past.json("search", "slower")[0]["name"] == "deps"

    past.agent("erase", "2.3 times slower", "--yes")
    assert past.json("search", "slower") == []

    past.write(past.data / "config.toml", f'[projects."{past.project}"]\nenabled = false')
    assert "turned off" in past.refused("search", "counters", status=1)
    assert past.json("search", "--all", "counters", cwd=past.repository("other")) == []

    (past.data / "config.toml").unlink()
    past.agent("rm", "deps", "--yes")
    assert past.json("search", "counters") == []


def test_an_index_of_another_layout_is_made_again(past):
    past.sql("DROP TABLE passages")
    past.sql("CREATE VIRTUAL TABLE passages USING fts5(request, reply)")

    assert WHY in past.agent("search", "counters")
