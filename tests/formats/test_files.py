import csv

import pytest

import skittish as sk
from skittish.formats.files import write_csv, write_text, writing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield [1]
        raise OSError(28, "No space left on device")

    write_text(path := tmp_path / "new folder" / "a.csv", "old")
    with pytest.raises(sk.SkittishError, match=r"a.csv: No space left"):
        write_csv(path, ["a"], rows(), overwrite=True)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


def test_a_file_that_appears_during_a_write_is_kept(tmp_path):
    def write_slowly(path):
        with writing(path) as draft:
            draft.write_text("ours")
            path.write_text("theirs")

    with pytest.raises(sk.SkittishError, match="in the meantime"):
        write_slowly(tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "theirs"


def test_a_link_goes_on_pointing_at_the_file(tmp_path):
    (link := tmp_path / "latest.txt").symlink_to(target := tmp_path / "a.txt")
    write_text(link, "new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", ["=a"], [["+1", "-x", "@x", " =1", "\tx", "a=b", -1.5, "é,\n"]])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["'=a"], ["'+1", "'-x", "'@x", "' =1", "'\tx", "a=b", "-1.5", "é,\n"]]
