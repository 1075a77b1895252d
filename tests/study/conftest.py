import pytest

from activelearn import Study


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.db"


@pytest.fixture
def quick():
    """Makes studies of the unit square, for tests in which the model does not matter."""

    def make(space=None, **options):
        options = {"budget": 40, "model": "knn", "strategy": "sobol", "design": "sobol"} | options
        return Study(space or {"x": (0, 1), "y": (0, 1)}, **options)

    return make


@pytest.fixture
def scripted():
    """Makes an oracle that gives, or raises, these answers in turn."""

    def make(answers):
        answers = iter(answers)

        def oracle(**params):
            answer = next(answers)
            if isinstance(answer, BaseException):
                raise answer
            return answer

        return oracle

    return make
