"""First steps: `demo` and `init`."""

import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from activelearn.cli.console import check_suffix, command, save_picture, say
from activelearn.errors import ActiveLearnError, writing

commands = typer.Typer()


@commands.command()
def demo() -> None:
    """Map a bundled simulator, and leave a picture here."""
    from activelearn import Real, Study
    from oracles.pendulum import inverted_pendulum

    say(
        "A pendulum stands upside down if its pivot is shaken just enough. How fast, and how far?\n"
        "Each call integrates its equation of motion. The first calls spread out evenly, and the\n"
        "rest go where the outcome changes.\n"
    )
    space = {
        "frequency": Real(3, 30, log=True, unit="Hz"),
        "amplitude": Real(0, 150, unit="mm"),
    }
    study = Study(space, budget=100, storage=False)
    print(study.run(inverted_pendulum), flush=True)
    say("")
    save_picture(study.plot, Path("activelearn-demo.png"))
    say(f"Next, start a study of your own: {command('init')}")


@commands.command()
def init(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file to write.")] = Path(
        "study.toml"
    ),
) -> None:
    """Write a commented study file and a small model, ready to run."""
    check_suffix(study, (".toml",))
    model = study.with_name(f"{study.stem}_model.py")
    for path in (study, model, study.with_suffix(".db")):
        if path.exists():
            raise ActiveLearnError(
                f"{path} already exists, so nothing was written. Choose another name, such as: "
                + command("init", study.with_stem(f"{study.stem}2"))
            )
    function = json.dumps(f"{model.name}:outcome", ensure_ascii=False)
    for path, template in ((study, "study.toml"), (model, "model.py.txt")):
        text = (files("activelearn.cli") / "templates" / template).read_text(encoding="utf-8")
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(Template(text).substitute(function=function))
    say(f"Wrote {study} and {model}. Edit them, or try them as they are:")
    say(f"  {command('run', study)}")
