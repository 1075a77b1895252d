from matplotlib import pyplot

from activelearn import Study


def test_a_study_and_its_summary_show_words_and_progress():
    study = Study({"<x>": (0, 1)}, budget=10)
    assert 'value="0" max="10"' in study._repr_html_() and "<img" not in study._repr_html_()
    summary = study.run(lambda **point: "<hot>" if point["<x>"] > 0.4 else "cold", calls=7)
    figures, shown = pyplot.get_fignums(), study._repr_html_()
    for html in (summary._repr_html_(), shown):
        assert 'value="7" max="10"' in html and "estimated to be wrong" in html
        assert "&lt;hot&gt;" in html and "<hot>" not in html and "<x>" not in html
    assert "data:image/png" in shown
    assert set(pyplot.get_fignums()) <= set(figures)  # or the notebook would draw it twice
