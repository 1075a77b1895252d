"""Keeping a value text where a shell reads the command or the template around it.

A POSIX shell gets the value quoted to suit its place, by the rules of the Shell Command Language
(POSIX.1, sections 2.2 to 2.7). Wherever that is not sure to work, the value is refused.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from oracles.errors import shown

UNSURE = "unsure"  # whether a shell reads it, or how many do
_POSIX = ("sh", "bash", "dash", "ash", "ksh", "mksh", "zsh")
_BY_SUFFIX = {".bat": "batch", ".cmd": "batch", ".ps1": "powershell", ".csh": "csh"}
_BY_SUFFIX |= {".fish": "fish"} | {f".{name}": "sh" for name in _POSIX}
_BY_NAME = {"tcsh": "csh", "csh": "csh", "fish": "fish"} | dict.fromkeys(_POSIX, "sh")

# For the shells that we do not quote for: what is special outside quotes, and inside each kind.
_NOT_PLAIN = r"[^\w \-.,/=+:]"
_CMD = r'[&|<>^%!"();\r\n]'
_UNIX = {"": _NOT_PLAIN, "'": r"['!\\\r\n]", '"': r'["!\\$`\r\n]'}
_SPECIAL = {
    "batch": {"": _CMD, '"': r'[%!"\r\n]'},
    # An argument's own quotes arrive as \", and a batch file divides its arguments at , and =.
    "cmd": {"": f"{_CMD}|[,=]"},
    "powershell": {"": rf"(?!\\){_NOT_PLAIN}", "'": "['\u2018-\u201b]", '"': '["$`\u201c-\u201e]'},
    "csh": _UNIX,
    "fish": _UNIX,
    UNSURE: {"": _NOT_PLAIN},
}

_CLOSERS = {"'": "'", "$'": "'", '"': '"', "`": "`", "(": ")", "$(": ")", "${": "}"}
_CLOSERS |= {"((": "))", "$((": "))"}
_EXPANSION = re.compile(r"\$\(\(|\$[({]|`")
_OPENER = re.compile(rf"{_EXPANSION.pattern}|\(\(?|\$?'|\"")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<(-?)[ \t]*((?:'[^']*'|\"[^\"]*\"|[^\s;&|<>()'\"])+)")
_REST_OF_COMMAND = re.compile(r"(?:[\\|]\r?\n|.)*")
# Programs that may join their arguments or their input, and hand that to a shell.
_RELAYS = {"ssh", "rsh", "pdsh", "clush", "su", "bsub", "lsrun", "blaunch", "qsub", "qrsh", "wsl"}
_SECOND_SHELL = re.compile(
    rf"(?<![\w.$-])(?:(?:{'|'.join(sorted(_RELAYS))}|eval|sbatch)(?![\w.=/-])"
    rf"|(?:{'|'.join(_BY_NAME)})(?:[ \t]+-\S+)*?[ \t]*(?:-\w*c\b|<|$))"
    r"|>[ \t]*\S+\.(?:ba)?sh\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Shell:
    """The shell that reads a text, and what it has read before it."""

    name: str
    before: str = ""

    def quoted(self, value: str, script: str, position: int) -> str:
        """`value` as it must be written at `position`. ValueError if there is no sure way."""
        if self.name != "cmd" and not re.search(_NOT_PLAIN, value):
            return value
        script, position = self.before + script, len(self.before) + position
        if self.name == "sh":
            text = _for_posix(value, script, position)
        else:
            special = _SPECIAL[self.name]
            quote = _open_quote(script[:position].rpartition("\n")[2], "".join(special))
            text = None if re.search(special[quote], value) else value
        if text is None:
            raise ValueError(
                f"may give {shown(value)} to a shell, which could read it as code. Pass it in a "
                "template that no shell reads, or use only letters, digits, spaces and "
                f"{'-_./+:' if self.name == 'cmd' else '-_.,/=+:'} in it."
            )
        return text


def shells_of_command(command: Sequence[str]) -> dict[int, Shell]:
    """The words that a shell may read as code, by their place. It may follow `env` or `srun`."""
    names = [_program_name(word) for word in command]
    for place, name in enumerate(names):
        rest, flags = range(place + 1, len(command)), {word.lower() for word in command[place:]}
        # After an option, as in `mpiexec -launcher ssh`, it may be that option's value.
        if name == "ssh" and not any(word.startswith("-") for word in command[:place]):
            first = _first_operand(command, place, "-[^-]*[BbcDEeFIiJLlmOoPpQRSWw]") + 1
            words = command[first:]  # it joins those after the host, for the remote shell
            return {first + i: Shell("sh", " ".join([*words[:i], ""])) for i in range(len(words))}
        if name in _RELAYS and not (name == "wsl" and flags & {"-e", "--exec"}):
            return dict.fromkeys(rest, Shell(UNSURE))
        if name in _BY_NAME:
            script = _first_operand(command, place, "[-+][^-]*[oO]|--rcfile|--init-file")
            if any(re.fullmatch(r"-\w*c\w*|--command", flag) for flag in command[place:script]):
                return {script: Shell(_BY_NAME[name])}
        elif command[place].partition("=")[0] == "--wrap" and "sbatch" in names[:place]:
            return {place + (command[place] == "--wrap"): Shell("sh")}
        elif name == "cmd" or name.endswith((".bat", ".cmd")):  # Windows hands those to cmd
            return dict.fromkeys(rest, Shell("cmd"))
        elif name in ("powershell", "pwsh") and not flags & {"-f", "-file"}:
            return dict.fromkeys(rest, Shell("powershell"))
    return {}


def shell_of_template(name: str, text: str, command: Sequence[str]) -> Shell | None:
    """By its first line, by the shell that the command gives it to, or by its suffix."""
    path = PureWindowsPath(name)
    programs = text.partition("\n")[0][2:].split() if text.startswith("#!") else []
    for place, word in enumerate(command):
        script = _first_operand(command, place, "[-+][^-]*[oO]")
        if script < len(command) and PureWindowsPath(command[script]).name == path.name:
            programs.append(word)
    known = [_BY_NAME[name] for name in map(_program_name, programs) if name in _BY_NAME]
    found = known[-1] if known else _BY_SUFFIX.get(path.suffix.lower())
    return Shell(found) if found else None


def _program_name(word: str) -> str:
    return PureWindowsPath(word).name.lower().removesuffix(".exe")  # either kind of slash


def _first_operand(command: Sequence[str], program: int, takes_value: str) -> int:
    place = program + 1
    while place < len(command) and command[place].startswith(("-", "+")):
        place += 2 if re.fullmatch(takes_value, command[place]) else 1
    return place


def _open_quote(line: str, quotes: str) -> str:
    return quotes and re.sub(rf"(?s)[^{quotes}]+|([{quotes}]).*?\1", "", line)[:1]


def _for_posix(value: str, script: str, position: int) -> str | None:
    nesting, start = _nesting(script, position)
    inner = nesting[-1] if nesting else "("
    if set(nesting) - {"(", "$(", "'", '"', "#", "<<", "<<'"}:
        return None
    if {"#", "<<", "<<'"} & set(nesting) and re.search(r"[\r\n]", value):
        return None
    # A second shell may come after the value, as in `| sh`. A here-document may become a script.
    rest = _REST_OF_COMMAND.match(script, position)
    command = script[start : rest.end() if rest and "<<" not in "".join(nesting) else None]
    if inner != "#" and _SECOND_SHELL.search(command):
        return None
    if inner in ("#", "<<'"):
        return value
    if inner == "'":
        return value.replace("'", r"'\''")
    if inner in ('"', "<<"):
        return re.sub(r'[$`\\"]' if inner == '"' else r"[$`\\]", r"\\\g<0>", value)
    return shlex.quote(value)


def _nesting(script: str, stop: int, outer: Sequence[str] = ()) -> tuple[list[str], int]:
    """What is open at `stop`, outermost first, and where its command starts. "?" is unknown."""
    nesting, waiting = list(outer), []
    place = command = 0
    while place < stop:
        inner, char = nesting[-1] if nesting else "", script[place]
        code = inner in ("", "(", "$(", "`")
        starts_word = place == 0 or script[place - 1] in " \t\n;&|("
        step = 1
        if char == "\\" and inner != "'":
            step = 2
        elif inner in _CLOSERS and script.startswith(_CLOSERS[inner], place):
            step = len(_CLOSERS[nesting.pop()])
        elif inner in ("'", "$'"):
            pass
        elif opener := (_EXPANSION if inner in ('"', "<<") else _OPENER).match(script, place):
            nesting.append(opener[0])
            step = len(opener[0])
        elif code and starts_word and char == "#":
            if (step := script.find("\n", place, stop) - place) < 0:
                return [*nesting, "#"], command
        elif inner == "$(" and starts_word and script.startswith("case ", place):
            return ["?"], command  # its patterns end in brackets that were never opened
        elif code and (here := _HERE_DOCUMENT.match(script, place)):
            waiting.append((here, command))
            step = len(here[0])
        elif code and char == "\n" and waiting:
            here, reader = waiting.pop(0)
            word = re.sub(r"""['"\\]""", "", here[2])
            last_line = re.compile("(?m)^" + r"\t*" * len(here[1]) + re.escape(word) + r"\r?$")
            if not (end := last_line.search(script, place + 1, stop)) or end.end() == stop:
                body = script[place + 1 : stop]
                within = ["<<'"] if word != here[2] else _nesting(body, len(body), ["<<"])[0]
                return nesting + within, reader
            step = end.end() - place
        elif code and char in "\n;&|":
            command = place + 1
        place += step
    return nesting if place == stop else ["?"], command
