"""What mathematics says of the examples' results."""

from pathlib import Path

import numpy as np
from scipy import fft
from scipy.cluster import vq
from scripts import ScriptTest

EXAMPLES = Path(__file__).resolve().parents[2] / "resources/examples"


class Examples(ScriptTest):
    def after_example(self, name, expressions, **sliders):
        return self.values(expressions, (EXAMPLES / f"{name}.tsr").read_text(), "cpu", **sliders)

    def test_each_centre_is_the_mean_of_the_points_nearest_to_it(self):
        points, centres, clouds, hits = self.after_example(
            "kmeans", ["points", "centres", "clouds[:5]", "hits"]
        )
        nearest = vq.vq(points, centres)[0]
        np.testing.assert_allclose(centres, [points[nearest == k].mean(0) for k in range(5)], atol=1e-14)
        np.testing.assert_allclose(centres, clouds, atol=5 * 0.13 / np.sqrt(800))  # five standard errors
        self.assertEqual(hits.sum(), len(points))

    def test_conjugate_gradients_reach_the_sine_series(self):
        u, steps = self.after_example("conjugate_gradients", ["u", "i"])
        n = len(u)
        along = (2 * (n + 1) * np.sin(np.arange(1, n + 1) * np.pi / (2 * n + 2))) ** 2
        exact = fft.idstn(fft.dstn(np.full((n, n), 10.0), 1) / (along[:, None] + along), 1)
        # The residual, which is below 1e-10 of the load's norm, over the least eigenvalue.
        self.assertLess(np.linalg.norm(u - exact), 1e-10 * 10 * n / (2 * along[0]))
        self.assertLess(steps, 149)  # steepest descent would take thousands

    def test_a_shear_flow_decays_at_its_viscosity(self):
        steps, viscosity = 600, 0.003
        wanted = ["0.1 * along[:, 0]", "u[0, :, 0]"]
        before, after = self.after_example(
            "lattice_boltzmann", wanted, steps=steps, viscosity=viscosity, wobble=0
        )
        # Without a wobble, Navier-Stokes is the heat equation. The scheme is of second order in k.
        k = 2 * np.pi / len(before)
        rate = -np.log(abs(fft.fft(after)[1] / fft.fft(before)[1])) / steps
        start = k**2 / 12 / steps  # bounds what starting from equilibrium costs
        self.assertAlmostEqual(rate, viscosity * k**2, delta=viscosity * k**4 + start)

    def test_vortices_keep_mass_and_momentum_and_lose_energy(self):
        wanted = ["density", "u", "0.1 * stack([along, across])"]
        density, u, first = self.after_example("lattice_boltzmann", wanted)
        self.assertAlmostEqual(density.mean(), 1, delta=1e-12)
        np.testing.assert_allclose((density * u).mean((1, 2)), first.mean((1, 2)), rtol=0, atol=1e-13)
        self.assertLess(np.sum(density * u**2), np.sum(first**2))
        self.assertGreater(abs(u[1]).max(), 10 * abs(first[1]).max())  # the layers have rolled up

    def test_the_map_carries_the_cloud_better_at_each_order(self):
        wanted = ["median(norm(mapped - true, axis=1))"]
        misses = [self.after_example("orbit_cloud", wanted, order=k, turns=1)[0] for k in (1, 3, 5)]
        self.assertLess(misses[1], misses[0] / 10)
        self.assertLess(misses[2], misses[1] / 10)

    def test_keplers_series_converges_below_laplaces_limit(self):
        wanted = ["m", "solved", "vmap(by_series)(m)"]
        m, solved, summed = self.after_example("kepler", wanted, eccentricity=0.3, order=19)
        np.testing.assert_allclose(solved - 0.3 * np.sin(solved), m, rtol=1e-14)
        np.testing.assert_allclose(summed, solved, rtol=0, atol=(0.3 / 0.6627) ** 20)

    def test_the_saddle_point_is_within_a_few_percent(self):
        exact, estimate = self.after_example("saddle_point", ["exact", "vmap(density)(x)"], points=5)
        np.testing.assert_allclose(estimate[30:-30], exact[30:-30], rtol=0.03)

    def test_the_fit_finds_the_triangle(self):
        fitted, hidden = self.after_example("fit_triangle", ["v", "hidden"], steps=120)
        np.testing.assert_allclose(sorted(fitted.tolist()), sorted(hidden.tolist()), atol=0.01)

    def test_matching_finds_the_turn_and_the_shift(self):
        turn, move, good = self.after_example("matching", ["turn", "move", "good"])
        self.assertLess(abs(turn - np.exp(1j * np.radians(30))) * 120, 1)  # a pixel, at the picture's edge
        self.assertLess(abs(move - 12), 0.5)
        self.assertGreater(good.sum(), 25)
