import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from smt_postedit.storage.arrays import map_arrays, write_arrays
from smt_postedit.storage.cache import cached_arrays
from smt_postedit.storage.files import atomic_write
from smt_postedit.storage.folders import check_target, locked, open_folder, replace_folder
from smt_postedit.text.errors import StorageError

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")


def save(path, text):
    with replace_folder(path, "model", 1, note=text) as folder:
        (folder / "a.txt").write_text(text)
        (folder / "inner").mkdir()
        (folder / "inner" / "b.txt").write_text(text)


def load(path):
    with open_folder(path, "model", 1) as (folder, manifest):
        (text,) = {(folder / "a.txt").read_text(), (folder / "inner" / "b.txt").read_text(), manifest["note"]}
    return text


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("out.txt", b"old")]


@posix
def test_a_write_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@posix
def test_standard_output_is_appended_to_even_when_it_is_a_file(tmp_path):
    code = "from smt_postedit.storage.files import *\nwith atomic_write('/dev/stdout') as f: f.write(b'new')"
    (tmp_path / "log").write_bytes(b"old ")
    with (tmp_path / "log").open("ab") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"old new"


def test_replacing_removes_old_data_and_keeps_the_users_files(tmp_path):
    save(tmp_path, "first")
    (tmp_path / "notes.md").write_text("mine")
    (next(tmp_path.glob("data-*")) / "also.md").write_text("mine")
    save(tmp_path, "second")
    assert load(tmp_path) == "second"
    assert [p.read_text() for p in tmp_path.rglob("*.md")] == ["mine", "mine"]
    assert [p.read_text() for p in tmp_path.rglob("*.txt")] == ["second", "second"]


def test_other_folders_are_refused_untouched(tmp_path):
    (tmp_path / "manifest.json").write_text('{"kind": "model"}')
    for attempt in (lambda: save(tmp_path, "x"), lambda: load(tmp_path), lambda: save(tmp_path / "manifest.json", "x")):
        with pytest.raises(StorageError, match="not a model"):
            attempt()
    assert [p.name for p in tmp_path.iterdir()] == ["manifest.json"]
    save(tmp_path / "m", "x")
    with pytest.raises(StorageError, match="not an index"):
        check_target(tmp_path / "m", "index")


def test_a_failed_first_save_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), replace_folder(tmp_path / "m", "model", 1):
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_each_fault_has_its_message_and_saving_again_mends_it(tmp_path):
    with pytest.raises(StorageError, match="no such model"):
        load(tmp_path / "absent")
    save(tmp_path, "text")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    faults = {
        "changed or cut short": lambda: next(tmp_path.rglob("a.txt")).write_text("test"),
        r"b\.txt is missing": lambda: next(tmp_path.rglob("b.txt")).unlink(),
        "missing or unreadable": lambda: (tmp_path / "manifest.json").write_text("{"),
        "Upgrade": lambda: (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 2})),
    }
    for message, fault in faults.items():
        fault()
        with pytest.raises(StorageError, match=message):
            load(tmp_path)
        save(tmp_path, "text")
        assert load(tmp_path) == "text"


def test_a_crash_before_any_file_operation_leaves_a_whole_folder(tmp_path):
    code = """
import os, sys
from smt_postedit.storage.folders import replace_folder
left = int(sys.argv[2])
def crash(event, arguments):
    global left
    left -= event in ("os.rename", "os.remove", "os.rmdir")
    if left == 0:
        os._exit(9)
with replace_folder(sys.argv[1], "model", 1, note="new") as folder:
    (folder / "inner").mkdir()
    for name in ("a.txt", "inner/b.txt"):
        (folder / name).write_text("new")
    sys.addaudithook(crash)
"""
    seen = []
    for step in (1, 2, 3, 5, 7):
        save(tmp_path, "old")
        assert len(list(tmp_path.glob("data-*"))) == 1
        assert subprocess.run([sys.executable, "-c", code, tmp_path, str(step)]).returncode == 9
        seen.append(load(tmp_path))
    assert seen[0] == "old" and seen[-1] == "new"


def test_concurrent_updates_lose_nothing_and_readers_see_no_mix(tmp_path):
    def count():
        for _ in range(5):
            with locked(tmp_path):
                save(tmp_path, str(int(load(tmp_path)) + 1))

    save(tmp_path, "0")
    writers = [threading.Thread(target=count) for _ in range(3)]
    for writer in writers:
        writer.start()
    seen = []
    while any(writer.is_alive() for writer in writers):
        seen.append(int(load(tmp_path)))
        writers[0].join(0.01)
    assert seen == sorted(seen) and load(tmp_path) == "15"


def test_arrays_come_back_as_ordinary_arrays(tmp_path):
    arrays = {"grid": np.arange(6.0).reshape(2, 3).T, "one": np.array(7), "text": np.array(["é"]), "none": np.zeros(0)}
    arrays["table"] = np.ones(3, [("key", np.int64), ("pair", np.float32, (2,))])
    with atomic_write(tmp_path / "a") as file:
        write_arrays(file, arrays)
    for name, array in map_arrays(tmp_path / "a").items():
        assert type(array) is np.ndarray and array.flags.writeable and array.flags.aligned
        np.testing.assert_array_equal(array, arrays[name], strict=True)


def test_the_cache_builds_once_and_survives_damage_and_a_bad_folder(tmp_path, monkeypatch):
    builds = []

    def fetch():
        return cached_arrays("x", lambda: builds.append(1) or {"a": np.arange(99)})["a"].sum()

    monkeypatch.setenv("POSTEDIT_CACHE", str(tmp_path))
    assert (fetch(), fetch(), len(builds)) == (4851, 4851, 1)
    path = next(tmp_path.rglob("x.arrays"))
    path.write_bytes(path.read_bytes()[:-8])
    assert (fetch(), len(builds)) == (4851, 2)
    monkeypatch.setenv("POSTEDIT_CACHE", str(path))
    assert (fetch(), len(builds)) == (4851, 3)
