import numpy as np
import pytest
from campaign_files import write_campaign
from typer.testing import CliRunner

import branewalk
from branewalk import InputError
from branewalk.cli import app


def test_saved_values_start_another_search(tmp_path):
    write_campaign(tmp_path)
    name, first, second = f"{tmp_path}/mine.py:triples", tmp_path / "1.npz", tmp_path / "2.npz"
    command = ["search", name, "--steps", "5000", "--workers", "1", "--moves", "walk", "--save-values"]
    assert CliRunner().invoke(app, [*command, str(first)]).exit_code == 0
    assert CliRunner().invoke(app, [*command, str(second), "--values", str(first)]).exit_code == 0

    settings = {"steps": 5000, "workers": 1, "moves": "walk"}
    cold = branewalk.search(name, **settings).values
    warm = branewalk.search(name, values=cold, **settings).values
    assert np.array_equal(branewalk.load_values(first)["frontier"], cold["frontier"])
    assert np.array_equal(branewalk.load_values(second)["frontier"], warm["frontier"])
    assert not np.array_equal(cold["frontier"], warm["frontier"])

    refused = CliRunner().invoke(app, [*command, str(first), "--agent", "random"])
    assert "learns no values" in str(refused.exception)


def test_only_our_plain_arrays_are_loaded(tmp_path):
    np.savez(tmp_path / "pickled.npz", branewalk_values=1, walk=np.array([{}], dtype=object))
    np.savez(tmp_path / "foreign.npz", walk=np.zeros(3))
    (tmp_path / "text.npz").write_text("walk = 1")
    for name in ("pickled", "foreign", "text"):
        with pytest.raises(InputError, match="holds no saved values"):
            branewalk.load_values(tmp_path / f"{name}.npz")


def test_a_file_of_format_1_loads_whole_and_steers_stacking(tmp_path):
    """As the first release wrote it: 2**17 weights and then the slope, also for the walk, which now has none."""
    arrays = {name: np.zeros(2**17 + 1, dtype=np.float32) for name in ("stacking", "walk")}
    arrays["stacking"][-1], arrays["walk"][:3] = 5, [0.5, -1, 2]
    np.savez_compressed(tmp_path / "old.npz", branewalk_values=1, **arrays)
    loaded = branewalk.load_values(tmp_path / "old.npz")
    assert {name: values.tolist() for name, values in loaded.items()} == {
        name: values.tolist() for name, values in arrays.items()
    }

    landscape = branewalk.Landscape("square")
    landscape.coordinate("x", 0, 30, 2)
    settings = {"moves": "stacking", "steps": 100, "workers": 1, "learning_rate": 0}
    small_first = branewalk.search(landscape, **settings)
    large_first = branewalk.search(landscape, values=loaded, **settings)
    assert small_first.vacua["x_0"].max() < large_first.vacua["x_0"].min()
    assert np.array_equal(large_first.values["walk"], arrays["walk"])
