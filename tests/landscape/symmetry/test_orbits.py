import numpy as np
import pytest
from random_landscapes import orbit, random_symmetric_landscape

from branewalk.landscape.symmetry.group import SymmetryGroup
from branewalk.landscape.symmetry.orbits import class_sizes


@pytest.mark.parametrize("seed", range(20))
def test_a_class_has_as_many_points_as_the_generators_reach(seed):
    landscape = random_symmetric_landscape(seed)
    low, high = np.array(landscape.ranges).T
    points = np.random.default_rng(seed).integers(low, high + 1, (12, len(low)))
    points[0], points[1] = low, (low + high) // 2
    expected = [len(orbit(landscape, tuple(point))) for point in points.tolist()]
    assert class_sizes(landscape.derived(SymmetryGroup), points) == pytest.approx(expected)
