"""Froggatt-Nielsen charges for the quarks, with one U(1) and one flavon, after Harvey and Lukas (arXiv:2103.04759).

The Yukawa couplings are a_ij eps^(Q_i + u_j) and b_ij eps^(Q_i + d_j), with fixed coefficients of order one.
Only those sums of charges matter, so the third Q is zero.
"""

import numpy as np

import branewalk

VEV = 174  # GeV
UP_MASSES, DOWN_MASSES = [173, 1.27, 2.16e-3], [4.18, 0.093, 4.67e-3]  # GeV
MIXINGS = [0.225, 0.041, 0.0037]  # |V_us|, |V_cb|, |V_ub|


def quarks(largest=8, factor=3, eps=0.22, seed=1):
    """The charges that give six masses and three mixings each within `factor`, the best fit first."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(0.5, 1.5, (2, 3, 3)) * random.choice([-1, 1], (2, 3, 3))

    def worst_factor(points):
        Q = np.pad(points["Q"], [(0, 0), (0, 1)])[:, :, None]
        left_up, up_masses, _ = np.linalg.svd(VEV * a * eps ** (Q + points["u"][:, None, :]))
        left_down, down_masses, _ = np.linalg.svd(VEV * b * eps ** (Q + points["d"][:, None, :]))
        ckm = abs(left_up.mT @ left_down)  # Rows and columns run from the heaviest quark to the lightest.
        predicted = np.column_stack([up_masses, down_masses, ckm[:, 2, 1], ckm[:, 1, 0], ckm[:, 2, 0]])
        ratios = predicted / [*UP_MASSES, *DOWN_MASSES, *MIXINGS] + 1e-300
        return np.maximum(ratios, 1 / ratios).max(axis=1)

    parameters = {"largest": largest, "factor": factor, "eps": eps, "seed": seed}
    landscape = branewalk.Landscape("froggatt-nielsen", parameters)
    for name, count in (("Q", 2), ("u", 3), ("d", 3)):
        landscape.coordinate(name, 0, largest, shape=count)
    landscape.target("fits", worst_factor, at_most=factor, batched=True)
    landscape.minimize("misfit", worst_factor, batched=True)
    return landscape
