import os
import pickle
import re
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles import Program, ProgramError, output, process
from oracles.placeholders import fill
from oracles.values import as_number

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the programs are shell scripts")
PEAK = r"peak\s*=\s*(\S+)"
DIGITS = r"peak = ([\d.]+)"


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shell(script, **options):
    return Program(["sh", "-c", script], **options)


def read(printed, **options):
    Path("said").write_bytes(printed if isinstance(printed, bytes) else printed.encode())
    return Program(["cat", "said"], files=["said"], **options)()


def kept():
    return list(Path("activelearn.calls").iterdir())


@pytest.mark.parametrize(
    ("printed", "options", "answer"),
    [
        ("step 1\nstable\n\n", {}, "stable"),
        ("10%\r90%\r\x1b[32mstable\x1b[0m\r\n", {}, "stable"),
        ("\ufeff 1.5D+03 \r\n", {"numeric": True}, 1500.0),
        ("-0.25-100", {}, -0.25e-100),
        ("1.000", {"outcomes": [0, 1]}, 1),
        ("1", {"outcomes": ["0", "1"]}, "1"),
        (" T", {"outcomes": [True, False]}, True),
        ("inf", {"outcomes": ["inf", "finite"]}, "inf"),
        ("peak = NaN\npeak = 2\npeak = 3.5\nbye", {"pattern": DIGITS}, 3.5),
        (b"20 \xb0C\r\npeak = 7\r\n", {"pattern": r"^peak = (.*)$"}, 7),
        ("gelé".encode("latin-1"), {"encoding": "latin-1"}, "gelé"),
        ("a\r\n2.5\r\n".encode("utf-16"), {"encoding": "utf-16"}, 2.5),
        ("1,5,9", {"pattern": r"^\d+,(\d+),"}, 5),
        ("a=1 b=2\na=3", {"pattern": {"a": r"a=(\S+)", "b": r"b=(\S+)"}}, {"a": 3.0, "b": 2.0}),
        ('hi\n{"a": 1}\n{\n "a": [2, {"b": 4.5}]\n}\nbye', {"field": "a.-1.b"}, 4.5),
        ('{"a": 1}\n{"a": 2}\n', {"field": {"gain": "a"}}, {"gain": 2.0}),
        ('{"ok": false}', {"field": "ok"}, False),
    ],
)
def test_answers_as_solvers_print_them(printed, options, answer):
    found = read(printed, **options)
    assert (found, type(found)) == (answer, type(answer))
    assert kept() == []


@pytest.mark.parametrize(
    ("printed", "options", "reason"),
    [
        ("", {}, "empty"),
        ("-nan(ind)", {}, "not a finite"),
        ("*****", {}, "too wide"),
        ("1_5", {}, "not a finite"),
        ("1e999", {}, "not a finite"),
        ("1,5", {"numeric": True}, "comma"),
        ("peak = 3", {"numeric": True}, "pattern"),
        ("peak = 1\npeak = NaN", {"pattern": PEAK}, "NaN"),
        ("peak = 1\npeak = NaN", {"pattern": DIGITS}, "last value"),
        ("peak = 1\npeak = ****", {"pattern": DIGITS}, "last value"),
        ("peak = 1\npeak = -2", {"pattern": DIGITS}, "last value"),
        ("peak = 1.5D+03", {"pattern": DIGITS}, "part of a number"),
        ("peak = 1,5", {"pattern": DIGITS}, "part of a number"),
        ("peak = -1.5", {"pattern": r"peak\D*([\d.]+)"}, "part of a number"),
        ("peak = 21.5", {"pattern": r"peak.*(\d\.\d+)"}, "part of a number"),
        ("top = 1", {"pattern": PEAK}, "matches nothing.*top = 1"),
        ("diverged!\n3", {"error_pattern": "diverged"}, "diverged!"),
        ("gelé".encode("latin-1"), {}, "encoding"),
        ("2.5\n".encode("utf-16"), {}, "encoding"),
        ('{"a": 1}\n{"a": ', {"field": "a"}, "No JSON"),
        ('{"a": 1}', {"field": "b"}, r"'b' is not in \['a'\]"),
        ('{"a": true}', {"field": "a", "numeric": True}, "not a finite"),
        ('{"a": null}', {"field": "a"}, "not a label"),
    ],
)
def test_what_is_no_answer_is_an_error_with_its_folder(printed, options, reason):
    with pytest.raises(ProgramError, match=reason) as error:
        read(printed, **options)
    assert str(kept()[0].resolve()) in str(error.value)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_travel_both_ways_in_full(x):
    assert as_number(fill("{x}", {"x": x})) == as_number(f"{x:.16E}".replace("E", "D")) == x


def test_the_last_match_wins_wherever_the_blocks_are_cut(monkeypatch):
    monkeypatch.setattr(output, "BLOCK", 16)
    monkeypatch.setattr(output, "MARGIN", 32)
    for padding in range(70):
        Path("log").write_text("peak = 1\nµ\npeak = 1234.5\nno peak = 9\n" + "." * padding, "utf-8")
        log = output.Output(Path("log"), "log", "utf-8")
        assert log.last_match(re.compile("(?m)^" + PEAK))[1] == "1234.5"


def test_an_early_nan_does_not_spoil_a_long_run():
    assert read("T = NaN K\n" + "step\n" * 300_000 + "T = 5 K", pattern=r"T = (\S+) K") == 5


STRESS = "yes 'stress = 0.1000' | head -1500; echo stress = 9.0"


@pytest.mark.parametrize(
    ("limit", "script"),
    [
        ("mount -t tmpfs -o size=20k none calls", STRESS),
        ("mount -t tmpfs -o size=20k none calls", f"({STRESS}) > out"),
        (
            "mount -t tmpfs -o size=200k none calls",
            f"echo stress = 0.1; yes > scratch; {STRESS}; sleep 1.2; rm scratch",
        ),
        ("trap '' XFSZ; ulimit -f 9", STRESS),
    ],
)
def test_output_on_a_full_disk_is_no_answer(limit, script):
    Path("calls").mkdir()
    own = ["unshare", "-rm"] * ("mount" in limit)
    if own and subprocess.run(f"unshare -rm {limit}", shell=True).returncode:
        pytest.skip("needs a small disk of its own")
    options = {"pattern": r"stress = (\S+)", "calls_folder": "calls"}
    options["result"] = "out" if "> out" in script else None
    code = f"import oracles; oracles.Program({['sh', '-c', script + '; exit 0']}, **{options})()"
    command = [*own, "sh", "-c", f'{limit}; "$0" -B -c "$1"', sys.executable, code]
    assert "There was no room" in subprocess.run(command, capture_output=True, text=True).stderr


def test_output_that_breaks_off_at_a_page_is_no_answer():
    log = "stress = 0.1\n" * 1500
    assert read(log[:16383], pattern=r"stress = (\S+)") == 0.1
    with pytest.raises(ProgramError, match="cut short"):
        read(log[:16384], pattern=r"stress = (\S+)")


def test_exit_statuses():
    program = shell("echo 1.5; echo no licence >&2; exit {x}", exit_status={0: "ok", 3: "buckles"})
    assert (program(x=0), program(x=3)) == ("ok", "buckles")
    with pytest.raises(ProgramError, match=r"(?s)status 4.*no licence"):
        program(x=4)
    with pytest.raises(ProgramError, match="SIGSEGV"):
        shell("echo 1; kill -SEGV $$")()


def test_a_deck_keeps_its_bytes_and_its_own_braces():
    Path("deck").write_bytes(b"* 20 \xb0C\r\n{x} ${x} {other} {{x}*2} {s}\r\n")
    program = Program(["echo", "{s}"], templates=["deck"], keep=True)
    program.check(["x", "s"])
    Path("deck").write_text("edited during the run")
    assert pickle.loads(pickle.dumps(program))(x=0.1, s="{x}; $(id)") == "{x}; $(id)"
    expected = b"* 20 \xb0C\r\n0.1 ${x} {other} {0.1*2} {x}; $(id)\r\n"
    assert (kept()[0] / "deck").read_bytes() == expected


@pytest.mark.parametrize("files", [["case"], ["case/out.txt"], ["."]])
def test_a_stale_result_is_never_read(files):
    Path("case").mkdir()
    Path("case/out.txt").write_text("1")
    with pytest.raises(ProgramError, match="wrote no case/out.txt"):
        shell("true", files=files, result="case/out.txt")()
    assert shell("echo 2 >> case/out.txt", files=files, result="case/out.txt")() == 2
    assert Path("case/out.txt").read_text() == "1"


def test_programs_and_scripts_beside_the_study():
    Path("my lab").mkdir()
    Path("my lab/solver").write_text("#!/bin/sh\ncat; echo $1")
    Path("my lab/solver").chmod(0o755)
    Path("my lab/sim.py").write_text("import sys, near; print(near.K * int(sys.argv[1]))")
    Path("my lab/near.py").write_text("K = 3")
    assert Program(["./solver", "{x}"], home="my lab")(x=2) == 2
    assert Program([sys.executable, "sim.py", "{x}"], home="my lab")(x=2) == 6


@pytest.mark.parametrize(
    ("ending", "timeout", "raised"),
    [("wait", 0.3, ProgramError), ("exit 1", None, ProgramError), ("wait", 9, KeyboardInterrupt)],
)
def test_no_child_is_left(tmp_path, ending, timeout, raised):
    interrupt = f"sleep 0.1; kill -INT {os.getpid()};" if raised is KeyboardInterrupt else ""
    program = shell(f"sleep 60 & echo $! > '{tmp_path}/pid'; {interrupt} {ending}", timeout=timeout)
    with pytest.raises(raised):
        program()

    def alive():
        try:
            return psutil.Process(int(Path("pid").read_text())).status() != "zombie"
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 5
    while alive() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not alive()


def test_a_flood_fills_neither_memory_nor_disk(monkeypatch):
    flood = "echo peak = 4; yes iteration | head -c 40000000"
    tracemalloc.start()
    answer = shell(flood, pattern=PEAK, keep=True)()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answer == 4 and most < 15e6
    assert (kept()[0] / "_stdout.txt").stat().st_size < 11e6
    monkeypatch.setattr(process, "MOST_OUTPUT", 10)
    with pytest.raises(ProgramError, match="printed over"):
        shell("seq 100; sleep 60")()


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        (["no-such-solver", "{width}"], {}, "not found"),
        (["deck", "{width}"], {}, r'"\./deck"'),
        (["./deck", "{width}"], {}, "chmod"),
        (["sh", "gone.sh", "{width}"], {}, "no script"),
        (["cat", "deck"], {}, "List it in `templates`"),
        (["cat", "<", "{width}"], {}, "no shell"),
        (["cat"], {"templates": ["dek"]}, "no template"),
        (["cat", "{width}"], {"files": ["mesh"]}, "no file"),
        (["cat"], {}, "No placeholder uses the parameter 'width'"),
        (["cat", "${width}"], {}, r"no \$"),
        (["cat", "{Width}"], {}, r"Should \{Width\}"),
        (["cat", "{width:F10.3}"], {}, r"\{width:10.3f\}"),
        (["cat", "{width}", "{widht:.3f}"], {}, "misspelling"),
        (["cat", "{width}"], {"templates": ["deck"]}, r"\{widht\} in deck, line 2"),
        (["cat", "{width}"], {"pattern": "a("}, "regular expression"),
        (["cat", "{width}"], {"pattern": "a"}, "0 groups"),
        (["cat", "{width}"], {"error_pattern": "a|"}, "every call"),
        (["cat", "{width}"], {"result": "../out"}, "inside"),
        (["cat"], {"templates": ["deck"], "result": "deck"}, "both"),
        ("cat deck", {}, "must be a list"),
    ],
)
def test_set_up_mistakes(command, options, message):
    Path("deck").write_text("title\nw {widht}\n")
    with pytest.raises(ValueError, match=message):
        Program(command, **options).check(["width"])


def test_a_decks_own_names_pass_and_its_changes_show():
    def fingerprint(deck):
        Path("deck").write_bytes(deck)
        program = Program(["cat", "deck"], templates=["deck"])
        program.check(["R", "width1"])
        return program.fingerprint

    deck = b".param r={R}\nR1 {r} {width1} {width2}\n"
    first, second = fingerprint(deck), fingerprint(deck + b"C1")
    assert first == fingerprint(deck.replace(b"\n", b"\r\n"))
    assert [part for part in first if first[part] != second[part]] == ["template deck"]


def test_no_numerics_are_imported():
    code = "import oracles, sys; print({'numpy', 'activelearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
