"""Every format, saved in each ordinary way, gives the clean file's result."""

import re

import pytest

import pywumpus
from tests.formats.samples import BY_NAME, EXPERIMENT, clean_result, copy_results, read, text_of


def commented(name, text):
    """Return `text` with letters outside ASCII, wherever its format has room for them."""
    remark = "Zoë\u2019s café \u2013 5 €…"
    if name.endswith("jsonl"):
        return text.replace('"name":"', f'"name":"{remark}', 1)
    return f"{'%' if name.endswith('.pl') else '#'} {remark}\n{text}"


def shouting(name, text):
    """Put all in capitals but what a map or a protocol's escape gives a meaning by its case."""
    return re.sub(
        r"\\n|\baa\b|:(?:true|false|null)|([a-z])", lambda m: m[0].upper() if m[1] else m[0], text
    )


def quoting(name, text):
    if name.endswith("jsonl"):
        return re.sub(r"(?<=[:\[,])(-?[\d.]+)(?=[,\]}])", r'"\1"', text)
    return re.sub(r"(?:(?<=[:,] )|(?<=\[))(-?\d+(\.\d+)?)(?=[,\]}\n])", r"'\1'", text)


def redrawn(form):
    def redraw(name, text):
        block = re.search(r"map: \|\n((?:  .*\n)+)", text)
        return text.replace(block[0], form(block[1].split()))

    return redraw


SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CR LF": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}
GRIDS = "(wumpus2|gun-cave|textbook|money-maze)-scenario"
WRITINGS = {  # Each with the samples to which it applies.
    "capitals": ("^(?!custom-(history|trace))", shouting),  # In ASP, a capital is a variable.
    "small letters": (GRIDS + "|maze-drawing", lambda name, text: text.lower()),
    "quoted numbers": (r"(?<!plan)\.yaml|jsonl", quoting),
    "trailing tabs": (".", lambda name, text: text.replace("\n", "\t\n")),
    "spaced map": (
        GRIDS,
        redrawn(lambda rows: "map: |\n" + "".join(f"  {' '.join(row)}\n" for row in rows)),
    ),
    "map from a spreadsheet": (
        GRIDS,
        redrawn(lambda rows: "map: |\n" + "".join("  " + "\t".join(row) + "\n" for row in rows)),
    ),
    "list of rows": (
        GRIDS,
        redrawn(lambda rows: "map:\n" + "".join(f"  - '{row}'  # a row\n" for row in rows)),
    ),
    "list of lists": (GRIDS, redrawn(lambda rows: f"map: {[list(row) for row in rows]}\n")),
    "cells in brackets": (
        "wumpus2-scenario",
        lambda name, text: re.sub(r" \[\[(.*)\]\]", r"\n  - (\1)", text),
    ),
    "small codes": ("beebot-(scenario|level)", lambda name, text: text.replace("3V", "3v")),
}


@pytest.mark.slow
@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", BY_NAME)
def test_a_file_saved_in_another_way(write, name, saving):
    path = write(SAVINGS[saving](commented(name, text_of(name))), name)
    assert read(name, path) == clean_result(name)


@pytest.mark.parametrize(
    ("name", "writing"),
    [
        (name, way)
        for way, (names, _) in WRITINGS.items()
        for name in BY_NAME
        if re.search(names, name)
    ],
)
def test_a_file_written_in_another_way(write, name, writing):
    text = WRITINGS[writing][1](name, text_of(name))
    assert read(name, write(text, name)) == clean_result(name)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("is_finished", [True, False], ids=["finished", "partial"])
@pytest.mark.filterwarnings("ignore:the first . games were played with other versions")
def test_a_results_folder_saved_in_another_way(tmp_path, saving, is_finished):
    out = copy_results(tmp_path)
    # No agent would take this long, so the row survives only if it is not played again.
    clean = (out / "results.csv").read_text().replace("home,1,68,", "home,1,499,")
    for name in ("manifest.json", "results.csv", "timings.csv"):
        text = clean if name == "results.csv" else (out / name).read_text()
        if saving == "CR LF" and name == "results.csv":  # As a spreadsheet saves it.
            text = text.replace("false", "FALSE") + ",,,,\n"
        saved = SAVINGS[saving](text)
        (out / name).unlink()
        target = name if is_finished or name == "manifest.json" else f"{name}.partial"
        (out / target).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    measures = pywumpus.experiment(EXPERIMENT, out, jobs=1)["all"]["agents"][0]["measures"]
    assert (out / "results.csv").read_text().splitlines()[:8] == clean.splitlines()[:8]
    assert measures["wumpus_killed"]["mean"] == 0


def test_a_truth_value_in_other_letters_still_counts(tmp_path):
    out = copy_results(tmp_path)
    (out / "results.csv").write_text((out / "results.csv").read_text().replace("false", "True"))
    measures = pywumpus.experiment(EXPERIMENT, out, jobs=1)["all"]["agents"][0]["measures"]
    assert (measures["wumpus_killed"]["count"], measures["wumpus_killed"]["mean"]) == (4, 1)
