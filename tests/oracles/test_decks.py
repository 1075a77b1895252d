"""A value reaches the program as it was meant: in its columns, as a number, or as text."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from activelearn import ActiveLearnError, Choice, Mixture, Real, Study, StudyWarning
from oracles import Program, ProgramError
from oracles.placeholders import Template, fill
from oracles.shells import Shell, shells_of_command

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the programs are those of Unix")
SALT = "Ca(OH)2"
AWKWARD = [SALT, "it's", 'a "b"', "$HOME", "`echo x`", "a;echo b", "a\\b\\", "*", "#1", "a  (b)"]


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def filled(name, text, **params):
    Path(name).write_text(text)
    Program(["true"], templates=[name], exit_status={0: "ok"}, keep=True)(**params)
    return next(Path("activelearn.calls").glob(f"*/{name}")).read_text()


@pytest.mark.parametrize(
    ("text", "value", "result"),
    [
        ("{a:10.3f}|", 1.23456, "     1.235|"),
        ("{a:12.4E}{a:+.1f}{a: .1f}", 1500, "  1.5000E+03+1500.0 1500.0"),
        ("{a:5d}{a:03d}", 7.0, "    7007"),
        ("{a:<6s}|{a:>6}|{a:6s}|", "gel", "gel   |   gel|gel   |"),
        (
            "{a} {a:1} {a: e} {a: 1.5} ${a:5d} {b:5d}",
            1e-5,
            "1e-05 {a:1} {a: e} {a: 1.5} ${a:5d} {b:5d}",
        ),
    ],
)
def test_formats(text, value, result):
    assert fill(text, {"a": value}) == result


@pytest.mark.parametrize(
    ("word", "parameter", "reason"),
    [
        ("{a:6.3f}", Real(-10, 10), "too narrow for -10.000"),
        ("{a:5d}", Real(0, 10), "whole numbers"),
        ("{a:8.3f}", Choice(["gel", "sol"]), "for numbers, not 'gel'"),
        ("{a:>8.3}", Real(0, 1), "would cut"),
        ("echo $(({a}))", Choice(["1", SALT]), "could read it as code"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_before_any_call(word, parameter, reason):
    study = Study({"a": parameter, "b": (0, 1)}, budget=3)
    with pytest.raises(ActiveLearnError, match=f"in the command.*{reason}"):
        study.run(Program(["sh", "-c", word, "{b}"]))
    assert not study.trials and not Path("activelearn.calls").exists()


QUICK = {"threshold": 0.5, "model": "knn", "strategy": "sobol", "design": "sobol"}


@pytest.mark.parametrize(
    ("space", "rules"),
    [
        ({"a": (0, 1), "b": (0, 1)}, {"constraints": ["a + b < 0.75"]}),
        ({"a": Real(1e-6, 1, log=True), "b": (0, 1)}, {}),
        ({"a": (0, 1), "b": (0, 1)}, {"mixture": Mixture(["a", "b"], 1)}),
        ({"a": (0, 1), "b": (0, 1)}, {"candidates": [[i / 9.1, 0.5] for i in range(9)]}),
    ],
)
def test_the_study_records_what_the_program_got(space, rules):
    Study(space, budget=8, storage="s.db", **rules, **QUICK).run(
        Program(["sh", "-c", "echo {a:.1f} {a} {b:8.1E} >> ../got; echo 1"])
    )
    got = [
        [*map(float, line.split())]
        for line in Path("activelearn.calls/got").read_text().splitlines()
    ]
    study = Study(space, budget=8, storage="s.db", **rules, **QUICK)
    assert got == [[t.params["a"], t.params["a"], t.params["b"]] for t in study.trials]
    assert len({tuple(point) for point in got}) == 8
    assert not any(study.space.misfits(t.params) for t in study.trials)


def test_a_rounded_point_is_not_called_twice_and_can_be_retried():
    study = Study({"a": (0, 1)}, budget=5, **QUICK)
    program = Program(["sh", "-c", "test {a:.0f} = 1 -o -e ../mended && echo {a}"])
    with pytest.warns(StudyWarning, match="can write no untried point"):
        assert study.run(program).stopped == "exhausted"
    Path("activelearn.calls/mended").touch()
    study.run(program, calls=1, retry_errors=True)
    assert {t.params["a"]: t.value for t in study.trials if t.state != "cancelled"} == {0: 0, 1: 1}


def test_an_audit_counts_a_rounded_call():
    study, program = Study({"a": (0, 1)}, budget=8, **QUICK), Program(["echo", "{a:.2f}"])
    study.run(program)
    assert study.audit(program, n=5).unanswered == 0
    assert [t.params["a"] for t in study.trials] == [t.value for t in study.trials]


@pytest.mark.parametrize("constant", [0.125, Choice([0.25, 0.125])])
def test_a_format_may_not_round_a_choice_or_a_fixed_value(constant):
    study = Study({"a": constant, "b": (0, 1)}, budget=3)
    with pytest.raises(ActiveLearnError, match="a = 0.12, where the study has 0.125"):
        study.run(Program(["echo", "{a:.2f}", "{b}"]))
    assert not study.trials


@pytest.mark.parametrize("name", ["deck.yaml", "deck.YML.in", "deck.txt"])
def test_yaml_reads_a_number_as_a_number(name):
    text = "a: {x}\nb: [{y}, -{x}, {x:g}]\nc: {k: {x}}\nfile: mesh_{x}.msh\nd: '{x}'\ne: a-{x}"
    assert yaml.safe_load(filled(name, text, x=1e-5, y=1e16)) == {
        "a": 1e-5,
        "b": [1e16, -1e-5, 1e-5],
        "c": {"k": 1e-5},
        "file": "mesh_1e-05.msh",
        "d": "1e-05",
        "e": "a-1e-05",
    }


def test_other_decks_keep_their_spelling():
    assert filled("deck.cir", "R1 a b {x}\n* {s}", x=1e-5, s=SALT) == f"R1 a b 1e-05\n* {SALT}"


@pytest.mark.parametrize("text", ["v{{x}}", "{{ x }}", "{{x:.2f}}", "{{ x | round }}"])
def test_double_braces_are_refused_before_any_call(text):
    study = Study({"x": (0, 1), "y": (0, 1)}, budget=1)
    Path("deck").write_text("{y}\n" + text)
    program = Program(["cat", "deck"], templates=["deck"])
    with pytest.raises(ActiveLearnError, match=r"deck, line 2.* \{x\} for .* \{ \{x\} \} for"):
        study.run(program)
    assert not study.trials
    with pytest.raises(ProgramError, match="second pair"):
        program(x=1, y=2)


def test_a_value_may_stand_in_the_decks_own_braces():
    assert fill("{ {x} } {{x}*2} {{x}, {x}} {{y}}", {"x": 1}) == "{ 1 } {1*2} {1, 1} {{y}}"


PLACES = [
    "printf %s {s}",
    "printf %s '{s}'",
    'printf %s "{s}"',
    'v={s}; printf %s "$v"',
    "printf %s \"$(printf %s '{s}')\"",
    'printf %s "$(printf %s {s})"',
    "# don't {s}\n: \\' \"'\" '\"' $((1 << 2)) ${#v} a#b; (printf %s {s})",
    ": <<-'A' <<B\n\tit's\n\tA\n\"\nB\nprintf %s {s}",
    "cat <<EOF\n{s}\nEOF",
    "cat <<'EOF'\n{s}\nEOF",
    "cat <<EOF\n$(printf %s {s})\nEOF",
]


@pytest.mark.parametrize("shell", [name for name in ("sh", "bash") if shutil.which(name)])
@pytest.mark.parametrize("script", PLACES)
def test_a_real_shell_gets_text(shell, script):
    assert [Program([shell, "-ec", script])(s=value) for value in AWKWARD] == AWKWARD


@given(st.text("a '\"\\$`(){};#\n*~", min_size=1).map("({})".format), st.sampled_from(PLACES[:6]))
def test_any_value_stays_text(value, script):
    code = Template(script, "script", Shell("sh")).fill({"s": value})
    assert subprocess.check_output(["sh", "-c", code], text=True) == value


@pytest.mark.parametrize(
    "command",
    [
        ["env", "A=1", "/bin/bash", "-o", "pipefail", "-c", "echo {s}"],
        ["sh", "-c", 'echo "$1"', "sh", "{s}"],
        ["sh", "-c", 'eval "$(echo :)"\necho {s} | cat'],
        ["sh", "job"],
        ["./job.run"],
        ["echo", "{s}"],
    ],
)
def test_wherever_the_shell_is(command):
    Path("job").write_text("echo {s}")
    Path("job.run").write_text("#!/usr/bin/env sh\necho {s}")
    Path("job.run").chmod(0o755)
    assert Program(command, templates=["job", "job.run"])(s=SALT) == SALT


def test_plain_values_are_pasted():
    assert Program(["sh", "-c", "printf '<%s>' {s}"])(s="-O2 a=b/c,é:1+_.") == "<-O2><a=b/c,é:1+_.>"


@pytest.mark.parametrize(
    ("command", "value", "last_word"),
    [
        (["ssh", "-p", "22", "node", "solver", "{s}"], SALT, f"'{SALT}'"),
        (["sbatch", "--wrap=solver {s}"], SALT, f"--wrap=solver '{SALT}'"),
        (["powershell", "-Command", "solver '{s}'"], SALT, f"solver '{SALT}'"),
        (["pwsh", "-File", "run.ps1", "{s}"], "$a", "$a"),
        (["run.bat", "{s}"], r"C:\mesh\a", r"C:\mesh\a"),
        (["mpiexec", "-n", "4", "solver", "{s}"], SALT, SALT),
        (["solver", "--wrap", "{s}"], SALT, SALT),
        (["sbatch", "job.sh", "{s}"], SALT, SALT),
        (["mpiexec", "-launcher", "ssh", "-n", "4", "solver", "{s}"], SALT, None),
        (["bsub", "-K", "solver", "{s}"], SALT, None),
        (["bsub", "sh", "-c", "solver {s}"], SALT, None),
        (["ssh", "node", "sbatch", "--wrap", "solver {s}"], SALT, None),
        (["ssh", "node", "bsub", "solver", "{s}"], SALT, None),
        (["sh", "-c", "sbatch -W <<EOF\nsolver {s}\nEOF"], SALT, None),
        (["sh", "-c", "echo solver {s} |\n bsub"], SALT, None),
        (["sh", "-c", "echo solver {s} | /bin/sh"], SALT, None),
        (["sh", "-c", "cat > job <<EOF\nsolver {s}\nEOF\nsbatch job"], SALT, None),
        (["sh", "-c", "echo solver {s} > job.sh; . ./job.sh"], SALT, None),
        (["sh", "-c", "echo `echo {s}`"], SALT, None),
        (["run.bat", "{s}"], "1,2-diol", None),
        (["cmd", "/c", "run", "{s}"], "a=b", None),
        (["run.bat", "{s}"], "A&B", None),
        (["run.bat", 'name "{s}"'], "A&B", None),
        ([r"C:\Windows\System32\CMD.EXE", "/c", "echo", "{s}"], "5%", None),
        (["powershell", "-Command", "solver {s}"], SALT, None),
        (["tcsh", "-c", "echo '{s}'"], "a!", None),
        (["sh", "-c", "eval echo '{s}'"], SALT, None),
        (["sh", "-c", "ssh node <<EOF\nsolver {s}\nEOF"], SALT, None),
        (["sh", "-c", "echo ${v:-{s}} \\{s}"], SALT, None),
        (["sh", "-c", "echo \\{s}"], SALT, None),
        (["sh", "-c", 'echo "$(case a in a) echo {s};; esac)"'], SALT, None),
        (["sh", "-c", "# {s}"], "a\necho b", None),
    ],
)
def test_other_shells_and_places_get_text_or_nothing(command, value, last_word):
    word = Template(command[-1], "the command", shells_of_command(command).get(len(command) - 1))
    if last_word is None:
        with pytest.raises(ValueError, match="could read it as code"):
            word.check_values({"s": ["plain", value]})
    else:
        assert word.fill({"s": value}) == last_word
