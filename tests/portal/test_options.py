import pytest

from portal.cli import main


def test_an_option_cannot_be_abbreviated(tmp_path, capsys):
    assert main(["manifest-schema", "--output", str(tmp_path / "whole.json")]) == 0
    with pytest.raises(SystemExit) as stopped:
        main(["manifest-schema", "--out", str(tmp_path / "short.json")])
    assert stopped.value.code == 2 and "unrecognized arguments: --out" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["whole.json"]
