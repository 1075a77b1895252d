"""`Study`, the one class that users need. The work is done in the modules beside it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, warn, whole_number
from activelearn.maps import Map, check_model
from activelearn.maps.estimator import MapClassifier
from activelearn.pool import Pool, choose_pool
from activelearn.space import Mixture, Space
from activelearn.strategies import check_strategy
from activelearn.study import asking, table, telling
from activelearn.study.auditing import open_audit
from activelearn.study.evidence import Evidence, gather
from activelearn.study.guarding import orderly_signals, sole_runner
from activelearn.study.interview import Interview, check_present
from activelearn.study.log import Log
from activelearn.study.notebook import study_html
from activelearn.study.opening import load_log, open_log
from activelearn.study.outcomes import Rule
from activelearn.study.pictures import progress_figure
from activelearn.study.running import Run
from activelearn.study.settings import Settings, make_space
from activelearn.study.stopping import Target, check_target
from activelearn.study.summary import Summary, summarise
from activelearn.study.trial import Label, Trial
from activelearn.study.verdicts import Audit, verdicts
from activelearn.study.vetting import check_oracle, note_fingerprint
from oracles import Person

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study:
    """Maps where an outcome changes over a space of parameters, in few experiments.

    Parameters
    ----------
    space : each name with a `Real`, `Integer`, `Choice` or a pair `(low, high)`; or with one
        number or text, which fixes it.
    budget : the number of experiments to spend.
    seed : the same seed and results give the same questions.
    storage : a file that keeps each result as it arrives. The same path resumes the study.
    model : a built-in name, or a scikit-learn classifier.
    strategy : a built-in name, or an object with `propose(view, n, rng)`.
    design : the name of the design for the first points.
    constraints : such as `["salt + polymer <= 12"]`. Every point asked for meets them.
    mixture : a `Mixture` of parameters that sum to a total.
    candidates : the only points to ask for, as a DataFrame or an array in parameter order.
    shared : the names of parameters that have one value in a whole batch.
    outcomes : the only labels allowed.
    threshold : answers are numbers, labelled "above" if greater than this and else "below".
    specs : such as `["gain > 40"]`. Answers are dicts of numbers, labelled "pass" or "fail".
    past : for a parameter added to a stored study, its value in earlier trials: `{"time": 30}`.
    renamed : old outcomes with their new names, such as `{"jelly": "gel"}`. Several may merge.
    """

    def __init__(
        self,
        space: Mapping[str, Any] | Space,
        *,
        budget: int,
        seed: int = 0,
        storage: str | os.PathLike[str] | None = None,
        model: Any = "auto",
        strategy: Any = "boundary",
        design: str = "minimax",
        constraints: Iterable[str] = (),
        mixture: Mixture | None = None,
        candidates: Any = None,
        shared: Iterable[str] = (),
        outcomes: Iterable[Label] | None = None,
        threshold: float | None = None,
        specs: Iterable[str] = (),
        past: Mapping[str, Any] | None = None,
        renamed: Mapping[Any, Label] | None = None,
    ) -> None:
        rule = Rule.checked(outcomes, threshold, specs, renamed)

        def settle(stored: Settings | None) -> Settings:
            region = make_space(
                space,
                stored.space if stored else None,
                constraints=constraints,
                mixture=mixture,
                candidates=candidates,
                shared=shared,
            )
            return Settings.checked(
                region, budget, seed, model, strategy, design, rule, past, stored
            )

        self._attach(open_log(storage, settle), model, strategy)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, model: Any = None, strategy: Any = None) -> Self:
        """Open a stored study. A model or strategy of your own is not stored: pass it again."""
        log = load_log(path)
        model = _plug_in("model", model, log.settings.model, "auto")
        strategy = _plug_in("strategy", strategy, log.settings.strategy, "boundary")
        check_model(model)
        check_strategy(strategy)
        study = cls.__new__(cls)
        study._attach(log, model, strategy)
        return study

    def _attach(self, log: Log, model: Any, strategy: Any) -> None:
        self._log, self._model, self._strategy = log, model, strategy
        self._cached: tuple[int, Evidence, Map] | None = None

    @property
    def space(self) -> Space:
        with self._log.reading():
            return self._log.settings.space

    @property
    def budget(self) -> int:
        with self._log.reading():
            return self._log.settings.budget

    @property
    def outcomes(self) -> tuple[Label, ...] | None:
        """The only labels allowed, if they were listed."""
        with self._log.reading():
            return self._log.settings.rule.outcomes

    @property
    def trials(self) -> list[Trial]:
        """Every trial, in the order of their ids."""
        with self._log.reading():
            return [record.trial() for record in self._log.records]

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels on the map, in the order of `predict_proba`'s columns."""
        return tuple(self._latest()[0].results.classes)

    def run(
        self,
        oracle: Callable[..., object] | Person,
        *,
        calls: int | None = None,
        batch_size: int = 1,
        workers: int = 1,
        executor: Any = None,
        timeout: float | None = None,
        retries: int = 0,
        retry_errors: bool = False,
        target_error: float | None = None,
        progress: bool | None = None,
    ) -> Summary:
        """Call `oracle(**params)` until the budget is spent, or at most `calls` times.

        An exception, None or NaN makes that trial an error, and the run goes on. A long streak
        of errors raises `RunStopped`. Calls that an earlier run left unfinished come first.

        `workers` calls run at once, each in a process of its own, or on `executor`: a
        `concurrent.futures` executor or a Dask client, which is filled unless `workers` is above 1.
        `timeout`, in seconds, ends a call and all that it started. A call that errs is made up to
        `retries` more times, and `retry_errors` repeats the errors of earlier runs. Neither
        spends budget.

        With `target_error`, a fraction, the run also stops once the estimated error of every
        class, as a share of that class, has stayed at or below it for several checks.

        With an `oracles.Person`, you see each point, pending ones first, and type its outcome.
        """
        calls = None if calls is None else whole_number("calls", calls, least=0)
        batch_size = whole_number("batch_size", batch_size, most=asking.MAX_BATCH)
        retries = whole_number("retries", retries, least=0)
        target = None
        if target_error is not None:
            target_error = check_target("target_error", target_error)
            target = Target(self._log, target_error, self._model, self._map)

        def enough() -> bool:
            return target is not None and target.reached()

        if isinstance(oracle, Person):
            with self._asking(oracle, workers, executor, timeout, retries, retry_errors):
                interview = Interview(self._log, oracle, lambda record: True, self.ask, enough)
                stopped = interview.go(calls, batch_size)
        else:
            with self._calling(oracle, workers, executor, timeout) as pool:
                run = Run(
                    self._log,
                    pool,
                    mine=lambda record: record.origin == "run",
                    ask=lambda n: self._ask(n, "run"),
                    enough=enough,
                    retries=retries,
                    retry_errors=retry_errors,
                )
                stopped = run.go(calls, batch_size, progress)
        return replace(self.summary(), stopped=stopped, target_error=target_error)

    def audit(
        self,
        oracle: Callable[..., object] | Person | None = None,
        *,
        n: int | None = None,
        within: Label | None = None,
        workers: int = 1,
        executor: Any = None,
        timeout: float | None = None,
        retries: int = 0,
        progress: bool | None = None,
    ) -> Audit:
        """Hold the present map against `n` random calls, for an exact bound on its error.

        The calls spend no budget. They are drawn from the whole space, or from where the map
        predicts the label `within`. Without an oracle they wait as pending trials, and the verdict
        is in `summary` once they are told. An unfinished audit is resumed, and needs no `n`.
        `workers`, `executor`, `timeout` and `retries` are as in `run`.
        """
        n = None if n is None else whole_number("n", n, most=asking.MAX_BATCH)
        retries = whole_number("retries", retries, least=0)
        if oracle is None:
            index = open_audit(self._log, self._map, n, within)
        elif isinstance(oracle, Person):
            with self._asking(oracle, workers, executor, timeout, retries, retry_errors=False):
                index = open_audit(self._log, self._map, n, within)
                with self._log.reading():
                    ids = set(self._log.audits[index].predictions)
                Interview(self._log, oracle, lambda record: record.id in ids).go(None, 1)
        else:
            with self._calling(oracle, workers, executor, timeout) as pool:
                index = open_audit(self._log, self._map, n, within)
                with self._log.reading():
                    ids = set(self._log.audits[index].predictions)
                run = Run(self._log, pool, mine=lambda record: record.id in ids, retries=retries)
                run.go(None, 1, progress)
        with self._log.reading():
            return verdicts(self._log)[index]

    def ask(self, n: int = 1) -> list[Trial]:
        """The next `n` experiments, pending until told; fewer if a finite space runs out."""
        return self._ask(whole_number("n", n, most=asking.MAX_BATCH), "ask")

    def tell(
        self,
        id: int,
        outcome: object,
        *,
        params: Mapping[str, Any] | None = None,
        note: str | None = None,
    ) -> Trial:
        """Record a trial's outcome, or correct it. None, NaN or an exception mark an error.

        `params` holds the values that were really used, where they differ from those asked.
        """
        return telling.tell(self._log, id, outcome, params, note)

    def add(self, params: Mapping[str, Any], outcome: object, *, note: str | None = None) -> Trial:
        """Record a result that was not asked for. It spends no budget."""
        return telling.add(self._log, params, outcome, note)

    def cancel(self, id: int) -> None:
        """Give up a pending trial, which refunds its budget, or withdraw an added result."""
        telling.cancel(self._log, id)

    def to_frame(self) -> pd.DataFrame:
        """One row per trial: id, the parameters, outcome, note, state, value, origin, error.

        With `specs`, each of their names has a column in place of value; a name that is taken
        gets the prefix "value_".
        """
        with self._log.reading():
            return table.to_frame(self.trials, self._log.settings)

    def predict(self, points: Any) -> Array:
        """The label at each point: an (n, d) array in parameter order, a DataFrame, or dicts."""
        return self._map().predict(points)

    def predict_proba(self, points: Any) -> Array:
        """An (n, len(classes)) array of each class's probability at each point."""
        return self._map().predict_proba(points)

    def classifier(self) -> MapClassifier:
        """The map as it is now, as a fitted scikit-learn classifier that takes your units."""
        return MapClassifier(self._map())

    def boundary(
        self, n: int = 200, axes: Sequence[str] | None = None, at: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """About `n` points on the boundary, with the labels that meet: outcome_a and outcome_b.

        On a plane they are in order along lines, which the column "line" numbers; elsewhere they
        are evenly spread. `at` holds parameters, and `axes` takes the slices that `plot` draws.
        """
        from activelearn.study.boundary import boundary_table  # it imports matplotlib

        return boundary_table(self._map(), n, axes, at)

    def summary(self) -> Summary:
        """Counts, each class's share of the space, and how good the map is thought to be."""
        with self._log.store.lock:  # fitting keeps out other threads, but not other processes
            return summarise(self._log, self._latest()[1])

    def plot(
        self, axes: Sequence[str] | None = None, at: Mapping[str, Any] | None = None
    ) -> "Figure":
        """Draw the map over the parameters named in `axes`, with others held `at` given values."""
        from activelearn.plots import plot_map  # matplotlib is slow to import

        return plot_map(self._map(), axes=axes, at=at, pending=self._latest()[0].pending)

    def plot_progress(self) -> "Figure":
        """Draw the estimated error against the number of results, and each audit's bound."""
        with self._log.reading():
            map_, audits = self._map(), verdicts(self._log)
        return progress_figure(map_, self._model, audits)

    def _repr_html_(self) -> str:
        return study_html(repr(self)[1:-1], self.summary(), self.plot_progress)

    def __repr__(self) -> str:
        log = self._log
        return f"<Study of {', '.join(log.settings.space.names)} in {log.store.path or 'memory'}>"

    @contextmanager
    def _calling(
        self, oracle: Callable[..., object], workers: int, executor: Any, timeout: float | None
    ) -> Iterator[Pool]:
        check_oracle(oracle, self.space.names)
        pool = choose_pool(oracle, workers, executor, timeout)
        with orderly_signals(), sole_runner(self._log.store):
            note_fingerprint(self._log, oracle)
            yield pool

    @contextmanager
    def _asking(
        self,
        person: Person,
        workers: int,
        executor: Any,
        timeout: float | None,
        retries: int,
        retry_errors: bool,
    ) -> Iterator[None]:
        check_present(
            person,
            workers=workers != 1,
            executor=executor is not None,
            timeout=timeout,
            retries=retries,
            retry_errors=retry_errors,
        )
        with orderly_signals(), sole_runner(self._log.store):
            yield

    def _ask(self, n: int, origin: str) -> list[Trial]:
        return asking.ask(self._log, n, origin=origin, model=self._model, strategy=self._strategy)

    def _latest(self) -> tuple[Evidence, Map]:
        """The evidence and its lazily fitted map, kept until the log moves on."""
        with self._log.reading():
            if self._cached is None or self._cached[0] != self._log.version:
                seen = gather(self._log)
                map_ = Map(seen.settings.space, seen.results, self._model, seen.memo, final=True)
                self._cached = (self._log.version, seen, map_)
            return self._cached[1:]

    def _map(self) -> Map:
        with self._log.reading():
            if objection := self._log.objection():
                raise ActiveLearnError(objection)
            return self._latest()[1]


def _plug_in(kind: str, given: Any, stored: str | None, default: str) -> Any:
    if given is None and stored is None:
        warn(
            f"This study was made with a {kind} of your own, which is not stored, so {default!r} "
            f"stands in. Pass {kind}= to Study.load to use yours."
        )
    return (stored or default) if given is None else given
