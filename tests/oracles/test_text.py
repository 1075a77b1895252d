"""The grammar of numbers and the search for a header, which programs and sheets share."""

import pytest

from oracles.delimited import DELIMITERS, SPACES, find_headers, split_rows
from oracles.numerals import PRINTED, parse_number


@pytest.mark.parametrize(
    ("text", "typed", "printed"),
    [
        (" −1.5E-3", -0.0015, -0.0015),
        ("1.5D3", 1500, 1500),
        ("2d+2", 200, 200),
        ("2D6", None, 2e6),
        ("0.5-100", None, 0.5e-100),
        ("7.000+12", None, 7e12),
        *[(text, None, None) for text in ("7.000-12", "1,5", "1_0", "nan", ".", "1e", "1.5m")],
    ],
)
def test_only_a_program_may_leave_out_an_exponents_letter(text, typed, printed):
    assert (parse_number(text), parse_number(text, PRINTED)) == (typed, printed)


@pytest.mark.parametrize(
    ("text", "delimiter", "row"),
    [('a b, c\n"a" ;b\n1,5;2', ";", 1), ("a b or c\n\n a\tb \n1 2", SPACES, 2)],
)
def test_the_delimiter_is_that_which_brings_out_the_header(text, delimiter, row):
    found = find_headers(
        DELIMITERS,
        lambda each: list(split_rows(text.splitlines(), each, strict=False)),
        lambda cells: len({"a", "b"} & set(cells)),
    )
    assert max(found.items(), key=lambda item: item[1].score) == (delimiter, (2, row))
