import pytest

from nlpint.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0):
        returned = main(words)
        captured = capsys.readouterr()
        assert returned == status, captured.err
        return captured

    return invoke
