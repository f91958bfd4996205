import os

import pytest

from kugiri.atomic import replacing


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), replacing(path) as draft:
        draft.write_text("half")
        raise RuntimeError
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_stays_and_its_target_keeps_its_permissions(tmp_path):
    (target := tmp_path / "target").write_text("old")
    target.chmod(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as draft:
        assert draft == pipe
    assert pipe.is_fifo()
