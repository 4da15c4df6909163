import json

import pytest

from support.user import WARMSTART, until


@pytest.fixture
def patient(user):
    user.write(user.home / ".bash_profile", f"PATH='{user.env['PATH']}'\n. ~/.bashrc\n")
    user.write(user.home / ".bashrc", "")
    user.work("claude")
    until(lambda: not user.processes())
    return user


def problems(user, *args, **env):
    done = user.run("agent", "doctor", *args, "--json", status=None, **env)
    found = [finding for finding in json.loads(done.stdout) if finding["status"] == "problem"]
    assert done.returncode == bool(found) and all(finding["fix"] for finding in found)
    return {finding["check"]: finding["detail"] for finding in found}


def test_a_healthy_installation_passes(patient):
    assert problems(patient) == {}
    report = patient.agent("doctor")
    assert "ok      shell: codex: /bin/bash runs our shim" in report
    assert f"ok      codex: 1.0.0 at {patient.real}/codex" in report


def test_it_names_what_wins_over_the_shims(patient):
    rc = f"PATH='{patient.real}:{patient.env['PATH']}'\nalias claude=/some/path\n"
    patient.write(patient.home / ".bashrc", rc)

    found = problems(patient)

    assert "/some/path" in found["shell: claude"] and f"{patient.real}/codex" in found["shell: codex"]


def test_it_notes_a_login_shell_that_differs_and_leaves_no_history(patient):
    patient.write(patient.home / ".bash_profile", "alias codex=/some/path\n")

    assert "codex is alias codex='/some/path'" in patient.agent("doctor", status=None)
    assert not (patient.home / ".bash_history").exists()


def test_it_finds_open_permissions_and_bad_settings(patient):
    patient.agent("show")
    patient.stored("workstreams/*/record.md")[0].chmod(0o644)
    patient.write(patient.data / "config.toml", "\nbudgte = 900\n")

    found = problems(patient)

    assert "record.md" in found["permissions"] and "line 2" in found["settings"]


@pytest.mark.on_terminal
def test_it_reads_the_error_log(patient):
    patient.write(patient.data / "config.toml", "=")
    patient.peek("claude")
    (patient.data / "config.toml").unlink()

    assert "1 error this week" in patient.agent("doctor")


def test_before_setup_it_says_to_run_setup(newcomer):
    assert "warmstart setup" in newcomer.run(*WARMSTART, "doctor", status=1).stdout


def test_a_path_that_only_the_log_names_can_be_missing(patient):
    (patient.project / "work.py").unlink()
    assert problems(patient) == {}
    (patient.real / "git").symlink_to(patient.home / "tools/false")

    assert problems(patient) == {"paths": f"{patient.project}/work.py no longer exists"}


def test_a_goal_with_its_criteria_is_one_goal(patient):
    patient.seed("api", "Paginate the orders endpoint. Each page should hold 50 orders. Make sure the tests pass.")

    assert "goal" not in problems(patient, "api")


def test_the_handoffs_faults_come_in_order(patient):
    filler = "".join(f"- Module {number} imports the signer now.\n" for number in range(300))
    text = (
        "# Handoff\n## Goal\n- Move login to signed cookies.\n- Add pagination to the orders endpoint.\n"
        f"## Rules\n- Never use Redis.\n- Always use Redis.\n## Progress\n{filler}## Environment\n- Changed gone.py\n"
    )

    found = problems(patient, patient.write(patient.home / "handoff.md", text))

    assert list(found) == ["length", "goal", "rules", "paths", "behaviour line"]


def test_several_tasks_are_not_called_one_goal(patient):
    for number, task in enumerate(["Paginate the orders.", "Translate the footer.", "Compress the backups."]):
        patient.work("agent --resume move-login-signed-cookies claude", f"New task: {task}", edit=f"{number}.py")

    assert "goal: the latest of 4 tasks in this workstream" in patient.agent("doctor")


def test_an_exception_contradicts_no_rule(patient):
    patient.seed("api", "Paginate the orders. Never use Redis. You can use Redis, but only in tests.")

    assert problems(patient, "api") == {}
