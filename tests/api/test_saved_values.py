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


def test_a_file_of_the_first_release_loads_whole_and_is_handed_on(tmp_path):
    """It held 2**17 weights and a slope each for stacking and the walk, which no longer learn."""
    arrays = {name: np.linspace(-1, 1, 2**17 + 1, dtype=np.float32) for name in ("stacking", "walk")}
    np.savez_compressed(tmp_path / "old.npz", branewalk_values=1, **arrays)
    write_campaign(tmp_path)
    settings = {"moves": "walk", "steps": 5000, "workers": 1}
    result = branewalk.search(
        f"{tmp_path}/mine.py:triples", values=branewalk.load_values(tmp_path / "old.npz"), **settings
    )
    assert sorted(result.values) == ["frontier", "stacking", "walk"]
    assert all(np.array_equal(result.values[name], arrays[name]) for name in arrays)


def test_a_search_that_needed_no_learning_saves_empty_values(tmp_path):
    write_campaign(tmp_path)
    branewalk.save_values(branewalk.search(f"{tmp_path}/mine.py:triples").values, tmp_path / "none.npz")
    assert branewalk.load_values(tmp_path / "none.npz") == {}
