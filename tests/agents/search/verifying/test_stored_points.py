import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from branewalk.agents.search.verifying.stored_points import stored_points

ROWS = st.lists(
    st.lists(st.sampled_from([0, 0, 0, 1, -1, 127, -128, 2]), min_size=4, max_size=4), max_size=12
)


@pytest.mark.parametrize("kind", [np.int8, np.int64])
@pytest.mark.parametrize("sparse", [False, True])
@given(ROWS)
def test_stored_points_keep_their_values_and_their_order(kind, sparse, rows):
    points = stored_points(np.array(rows, dtype=kind).reshape(-1, 4), sparse)
    assert [list(point) for point in pickle.loads(pickle.dumps(sorted(points)))] == sorted(rows)
    assert np.array(points, dtype=np.int64).tolist() == rows
    assert len(set(points)) == len(set(map(tuple, rows)))
