"""Files from `opencode export`."""

import json

import pytest

from readers.logs import EVERY_LOG, RECORDED, only, read, texts
from warmstart.adapters.opencode import export
from warmstart.adapters.transcripts import TranscriptError, identify
from warmstart.handoff.events import FileChange, Prompt

EXPORTS = {"opencode": ("Add a signer. Never use MD5.", "a.py"), "opencode2": ("Add key rotation.", "b.py")}
SAVED = {
    "as it is": str.encode,
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "with its notice": lambda text: f"Exporting session: ses_1\n{text}".encode(),
    "with its notice on the same line": lambda text: f"Exporting session: ses_1{text}".encode(),
    "among a plugin's lines": lambda text: f"[plugin] loaded {{a: 1}}\n{text}[plugin] closed {{}}\n".encode(),
    "on one line": lambda text: json.dumps(json.loads(text)).encode(),
    "not indented": lambda text: json.dumps(json.loads(text), indent=0).encode(),
}


def text_of(version):
    return (RECORDED / version / "export.json").read_text()


@pytest.mark.parametrize("version", EXPORTS)
@pytest.mark.parametrize("saved", SAVED)
def test_an_export_is_read_however_it_was_saved(tmp_path, version, saved):
    (path := tmp_path / "full.jsonl").write_bytes(SAVED[saved](text_of(version)))
    prompt, changed = EXPORTS[version]

    events = read(path)

    assert identify(str(path)).session.startswith("ses_d39f") and texts(Prompt, events)[0] == prompt
    assert [change.path for change in only(FileChange, events)] == [f"/home/dev/shop/{changed}"]


def test_an_export_that_is_cut_short_or_huge_says_so(tmp_path, monkeypatch):
    (path := tmp_path / "export.json").write_text(text_of("opencode")[:3000])
    with pytest.raises(TranscriptError, match="cut short"):
        read(path)

    monkeypatch.setattr(export, "MOST_BYTES", 2000)
    with pytest.raises(TranscriptError, match="over the limit"):
        read(path)


def test_no_other_log_is_taken_for_an_export():
    assert EVERY_LOG and not any(export.is_export(str(path)) for path in EVERY_LOG)


def test_an_export_is_imported(user):
    path = user.write(user.home / "export.json", text_of("opencode").replace("/home/dev/shop", str(user.project)))

    user.agent("import", str(path))

    assert user.json("show")["rules"] == ["Never use MD5."]
