import random

import numpy as np
import pytest
from random_landscapes import all_points, random_group

from branewalk.agents.frontier.class_hash import hash_child, hash_parent, new_class_hash
from branewalk.landscape.jit.cache import compiled
from branewalk.landscape.jit.decorators import inlined
from branewalk.landscape.symmetry.group import SymmetryGroup


@inlined
def hash_all(hashes, parents, children, changed, keys):
    for row in range(len(keys)):
        hash_parent(hashes, parents[row])
        keys[row] = hash_child(hashes, parents[row], children[row], changed[row])


@pytest.mark.parametrize("seed", range(25))
def test_points_share_a_hash_only_within_a_class_whatever_their_parent(seed):
    landscape, rng = random_group(random.Random(seed)), np.random.default_rng(seed)
    points = np.array(list(all_points(landscape)))
    hashes, keys = new_class_hash(landscape), np.zeros((2, len(points)), dtype=np.uint64)
    for row in keys:
        changed, parents = rng.permuted(np.indices(points.shape)[1], axis=1)[:, :3].copy(), points.copy()
        np.put_along_axis(parents, changed, rng.integers(-1, 3, changed.shape), axis=1)
        compiled(hash_all, hashes, parents, points, changed, row)(hashes, parents, points, changed, row)
    assert (keys[0] == keys[1]).all()

    group = landscape.derived(SymmetryGroup)
    classes = list(map(bytes, group.canonical(points)))
    assert len(set(zip(keys[0], classes, strict=True))) == len(set(keys[0]))
    if hashes.images.shape[1] == len(group.cosets):
        assert len(set(keys[0])) == len(set(classes))
