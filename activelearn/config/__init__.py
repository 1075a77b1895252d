"""Study files: a study's settings in TOML, with its results in a database beside them."""

from activelearn.config.study_file import StudyFile

__all__ = ["StudyFile"]
