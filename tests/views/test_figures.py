import io
import sys

import numpy as np
import pytest
from PIL import Image

import skittish as sk
from skittish.views import style
from skittish.views.figures import draw_map


@pytest.fixture(scope="module")
def result():
    """A corridor that runs east along the top row and then south."""
    grid = sk.Grid([[0, 0, 0], [1, 1, 0], [1, 1, 0]])
    return sk.learn(grid, (0, 0), (2, 2), method="q-learning", episodes=200, alpha=0.5)


def test_every_panel_has_a_title_and_labelled_axes(result):
    figure = sk.plot_learning(result)
    assert len(figure.axes) == 4
    assert all(axes.get_title() and axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)


def test_arrows_point_along_the_corridor(result):
    (axes,) = sk.plot_learning(result, "policy").axes
    (arrows,) = axes.collections
    drawn = {
        (x, y): (np.sign(dx), np.sign(dy)) for x, y, dx, dy in zip(arrows.X, arrows.Y, arrows.U, arrows.V, strict=True)
    }
    assert drawn == {(0, 0): (1, 0), (1, 0): (1, 0), (2, 0): (0, 1), (2, 1): (0, 1)}
    assert axes.yaxis_inverted()
    assert arrows.angles == "xy"  # or they would ignore that y runs down


def test_panels_show_the_results_own_numbers(result):
    values, visits, curve = sk.plot_learning(result, "values", "visits", "curve").axes
    assert values.images[1].get_array()[0].tolist() == result.values[0].tolist()
    assert visits.images[1].get_array()[0].tolist() == result.visits[0].tolist()
    assert curve.lines[0].get_ydata().tolist() == result.curve.steps.tolist()


def test_value_iteration_shows_its_values_though_it_visits_nothing(result):
    exact = sk.learn(result.grid, result.start, result.goal, "value-iteration", gamma=0.5)
    values, _ = sk.plot_learning(exact).axes
    assert values.images[1].get_array()[0].tolist() == [0.125, 0.25, 0.5]
    sk.plot_learning(exact, "visits", "curve").savefig(io.BytesIO())


def test_a_thin_wall_survives_on_a_large_map():
    walls = np.zeros((1500, 1500))
    walls[:, 700] = 1
    figure, axes = style.new_figure()
    draw_map(axes, sk.Grid(walls))
    figure.savefig(png := io.BytesIO(), format="png", dpi=150)
    left, right = axes.transData.transform([(600, 0), (800, 0)])[:, 0] * 150 / figure.dpi
    assert np.asarray(Image.open(png).convert("L"))[200, int(left) : int(right)].min() < 128


def test_bad_arguments(result, tmp_path):
    with pytest.raises(sk.SkittishError, match="did you mean 'values'"):
        sk.plot_learning(result, "value")
    with pytest.raises(sk.SkittishError, match=r"figure\.docx: end the name"):
        style.save_figure(style.new_figure()[0], tmp_path / "figure.docx")
    assert not list(tmp_path.iterdir())
    with pytest.raises(sk.SkittishError, match=r"shape \(1, 2\), indexed \[y, x\]"):
        draw_map(style.new_figure()[1], sk.Grid([[0, 0]]), [[1], [2]])


def test_a_game_with_no_movers_is_plotted_as_its_map_alone():
    trace = sk.run(sk.Scenario(sk.Grid([[0, 0, 0]]), (0, 0), goals=[(1, 0), (2, 0)]), "shortest")
    (axes,) = sk.plot_trace(trace).axes
    assert [line.get_xdata().tolist() for line in axes.lines] == [[0, 1, 2], [1, 2]]


def test_results_show_themselves_in_a_notebook(result):
    for shown in (result, result.grid):
        assert Image.open(io.BytesIO(shown._repr_png_())).width > 400


def test_without_matplotlib(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(sk.SkittishError, match=r'pip install "\.\[plot\]"'):
        sk.plot_learning(result)
    assert result._repr_png_() is None
