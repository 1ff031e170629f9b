"""Unit charts from Python, against the tool's."""

import io
import xml.etree.ElementTree as ET

import anycl as package
import numpy as np
import pandas as pd
import pytest
from PIL import Image

PETS = pd.DataFrame({"pet": ["cat", "<dog>", "cat", None], "age": [3, 5, 9, 1], "junk": [1, "x", {}, 2.5]})


def test_a_chart_has_the_tools_marks_from_any_source(anycl, tmp_path):
    PETS.to_csv(tmp_path / "pets.csv", index=False)
    PETS[["pet", "age"]].to_parquet(tmp_path / "pets.parquet")
    anycl("chart", "pets.csv", "--kind", "bar", "--x", "pet", "--where", "age < 9", "--output", "tool.npy")
    for source in (PETS, tmp_path / "pets.csv", tmp_path / "pets.parquet", package.table(PETS[["pet", "age"]])):
        package.chart(source, "bar", x="pet", where="age < 9").save(tmp_path / "own.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "own.npy"), np.load(tmp_path / "tool.npy"))


def test_a_notebook_gets_pictures_whose_labels_are_text():
    chart = package.chart(PETS, x="pet", title="Pets & co", width=500)
    assert Image.open(io.BytesIO(chart._repr_png_())).width == 500
    assert {"<dog>", "Pets & co"} <= set(ET.fromstring(chart._repr_svg_()).itertext())


def test_pixels_are_opaque_inside_the_marks_and_clear_elsewhere():
    chart = package.chart(PETS, "bar", x="pet")
    width, height = 300, 200
    opacity = chart.pixels(width, height).to_numpy()[..., 3]
    assert opacity.shape == (height, width)
    outside = np.ones_like(opacity, bool)
    for x, y, across, up in chart.marks().to_numpy():
        left, right, top, bottom = x * width, (x + across) * width, (1 - y - up) * height, (1 - y) * height
        assert opacity[int((top + bottom) / 2), int((left + right) / 2)] == 255
        outside[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = False
    assert outside.any()
    assert not opacity[outside].any()
    with pytest.raises(package.Error, match="at most 16384 pixels on a side"):
        chart.pixels(20000, 1)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(ValueError, match="one of grid, bar"):
        package.chart(PETS, "pie")
    with pytest.raises(package.QueryError, match="agee"):
        package.chart(PETS, x="agee")
    with pytest.warns(UserWarning, match="no use for y"):
        chart = package.chart(PETS, "bar", x="pet", y="age")
    with pytest.raises(ValueError, match=".png, .svg or .npy"):
        chart.save(tmp_path / "chart.jpg")
