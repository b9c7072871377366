import ntpath
import os

from sim.execution.kernel import has_room_for_sockets
from sim.inputs.portable import command_line, path_from


def test_a_file_on_another_drive_is_named_by_its_full_path(monkeypatch, tmp_path):
    assert path_from(tmp_path / "a", tmp_path / "b" / "game.py") == "../b/game.py"
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("D:/game.py", "C:/reports"))
    assert path_from("elsewhere", tmp_path / "game.py") == (tmp_path / "game.py").as_posix()


def test_a_command_is_quoted_for_the_users_own_shell():
    words = "boardsim", "run", r"C:\My games\game.py", r"C:\a.toml", "hold:at=1,b=2"
    assert command_line(*words, windows=True) == r'boardsim run "C:\My games\game.py" C:\a.toml "hold:at=1,b=2"'
    assert command_line("boardsim", "my game.py", windows=False) == "boardsim 'my game.py'"


def test_a_macs_temporary_folder_has_no_room_for_long_socket_names():
    assert (has_room_for_sockets("/tmp", 66), has_room_for_sockets("/" + "x" * 47, 66)) == (True, False)
