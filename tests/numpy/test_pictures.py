"""Filters and features, beside scikit-image's."""

from unittest import mock

import numpy as np
from scipy import ndimage
from scripts import ScriptTest
from skimage import color, exposure, feature, restoration


def scene(shape, seed=1):
    """Blots with sharp edges. The noise leaves no two responses equal, so that rounding decides no tie."""
    random = np.random.default_rng(seed)
    blots = ndimage.gaussian_filter(random.normal(size=(2, *shape)), (0, 3, 3)) > 0.03
    return 0.15 + 0.45 * blots[0] + 0.3 * blots[1] + 0.04 * random.random(shape)


GREY = scene((40, 47))
COLOURS = np.stack([scene((12, 15), seed) for seed in range(3)], -1)


def by_original(function, calls, **arrays):
    """What the function gives for each list of arguments."""
    name = function.__name__
    return {f"{name}({call})": eval(f"{name}({call})", {name: function, **arrays}) for call in calls}


def centred_weights(win_size, sigma, dtype=float):
    """scikit-image makes its table a row and a column too large, which puts the peak beside the centre."""
    rows, columns = np.indices((win_size, win_size)) - win_size // 2
    return np.exp(-(rows**2 + columns**2) / (2 * sigma**2)).astype(dtype).ravel()


def bilateral_by_definition(x, radius, sigma_color, sigma_spatial):
    padded = np.pad(x, radius, "edge")
    result = np.empty_like(x)
    near = centred_weights(2 * radius + 1, sigma_spatial)
    for (row, column), own in np.ndenumerate(x):
        under = padded[row : row + 2 * radius + 1, column : column + 2 * radius + 1].ravel()
        result[row, column] = np.average(
            under, weights=near * np.exp(-(((under - own) / sigma_color) ** 2) / 2)
        )
    return result


class Filters(ScriptTest):
    def test_hsv(self):
        ties = np.indices((3, 3, 3)).reshape(3, -1).T / 2  # black, greys, and every border between hues
        arrays = {"x": COLOURS, "ties": ties, "hues": ties * [3, 1, 1] + [1 / 6, 0, 0]}
        calls = ["x", "ties", "hues", "x[0, 0]", "x.T, channel_axis=0"]
        self.check(
            by_original(color.rgb2hsv, calls, **arrays) | by_original(color.hsv2rgb, calls, **arrays),
            **arrays,
        )

    def test_equalize_hist(self):
        arrays = {"x": GREY, "c": COLOURS.T, "n": (GREY * 300).astype(np.int64) - 90}
        calls = ["x", "x, 7", "x, 1", "c", "x * 0", "x, mask=x > 0.4", "n", "n, mask=n > 20"]
        self.check(by_original(exposure.equalize_hist, calls, **arrays), **arrays)

    def test_bilateral(self):
        arrays = {"x": GREY[:14, :17], "c": COLOURS}
        calls = [
            "x",
            "x, 3, 0.1, 2, 50",
            "x, sigma_spatial=0.5, cval=0.5",
            "x * 0 + 2",
            "c, 5, channel_axis=-1",
        ]
        calls += ["c.T, 3, 0.05, channel_axis=0"]
        calls += [f'x, 5, mode="{mode}"' for mode in ("edge", "symmetric", "reflect", "wrap")]
        with mock.patch("skimage.restoration._denoise._compute_spatial_lut", centred_weights):
            expected = by_original(restoration.denoise_bilateral, calls, **arrays)
        # With all distances weighing the same, the original needs no mending.
        expected |= by_original(restoration.denoise_bilateral, ["x, 5, 0.2, 1e9"], **arrays)
        exact = bilateral_by_definition(arrays["x"] - 0.5, 2, 0.2, 1.5)
        expected['denoise_bilateral(x - 0.5, 5, 0.2, 1.5, bins=None, mode="edge")'] = exact
        expected["denoise_bilateral(picture(c), 5)"] = expected["denoise_bilateral(c, 5, channel_axis=-1)"]
        self.check(expected, **arrays)

    def test_canny(self):
        arrays = {"x": GREY, "m": scene(GREY.shape, 2) < 0.7}
        calls = [
            "x",
            "x, 2",
            "x, 0, 0.5, 2",
            "x, 1, 0.3, 1.6",
            "x, mask=m",
            "x, 1, 0.5, 0.9, use_quantiles=True",
        ]
        calls += ['x, mode="nearest"', 'x, 1.5, mode="wrap"', "x, cval=0.5", "x * 0", "x[:2]"]
        self.check(by_original(feature.canny, calls, **arrays), **arrays)

    def test_label_follows_a_long_spiral(self):
        """Passing labels from neighbour to neighbour would take 80,000 sweeps."""
        n = 401
        spiral = np.zeros((n, n), bool)
        for k in range(0, n // 2, 2):
            spiral[k, max(k - 2, 0) : n - k] = spiral[k : n - k, n - 1 - k] = True
            spiral[n - 1 - k, k : n - k] = spiral[k + 2 : n - k, k] = True
        self.assertEqual(ndimage.label(spiral)[1], 1)
        maze = np.random.default_rng(1).random((200, 200)) < 0.593  # where regions are most tangled
        expected = {"label(spiral)[1]": 1, "label(maze)[0]": ndimage.label(maze)[0]}
        self.check(expected, device="cpu", spiral=spiral, maze=maze)

    def test_nothing_and_nan(self):
        empty = np.zeros((0, 4))
        filters = ("canny", "denoise_bilateral", "equalize_hist", "corner_fast")
        expected = {f"{name}(zeros([0, 4]))": empty for name in filters}
        expected |= {
            "label(zeros([0, 4]))[0]": empty,
            "rgb2hsv(zeros([0, 3]))": np.zeros((0, 3)),
            "corner_peaks(zeros([0, 4]))": np.zeros((0, 2)),
            "corner_peaks([[1, 1, 1, 1], [1, 2, nan, 1], [1, 1, 1, 1]])": [[1, 1]],
            "orb(zeros([0, 4]))[0]": np.zeros((0, 2)),
            "orb(ones([50, 50]))[1]": np.zeros((0, 256)),
            "size(orb(1e307 * rand([50, 50], seed=1), n_scales=1, n_keypoints=1)[1])": 256,
            "match_descriptors(zeros([0, 4]), ones([2, 4]))": np.zeros((0, 2)),
            "match_descriptors([[nan], [1]], [[nan], [5], [2]])": [[1, 2]],
            "isnan(rgb2hsv([nan, 0, 1]))": [True] * 3,
            "isnan(denoise_bilateral([[nan, 1, 2, 3]], 3, 1, bins=None))": [[True, True, False, False]],
            "isnan(denoise_bilateral([[nan, 1, 2, 3]], 3, 1))": [[True, True, False, False]],
            "equalize_hist([nan, 1, 2], 2, mask=[False, True, True])": [np.nan, 0.5, 1],
            "any(canny(full([5, 5], nan)))": False,
        }
        self.check(expected)

    def test_refusals(self):
        self.check_refusals(
            {
                "rgb2hsv(ones([2, 2, 4]))": "Drop an alpha",
                "equalize_hist([1, nan])": "mask=isfinite",
                "equalize_hist([1.0], 0)": "at least one",
                "equalize_hist([1.0], mask=[False])": "at least one",
                "denoise_bilateral(ones([4, 4, 3]))": "channel_axis",
                "denoise_bilateral(eye(4), 4)": "odd win_size",
                "denoise_bilateral(eye(4), sigma_spatial=1e9)": "odd win_size",
                "denoise_bilateral(eye(4), sigma_color=nan)": "above 0",
                "canny(ones([4, 4, 3]))": "rgb2gray",
                "canny(eye(4), 1, 0.3, 0.2)": "no higher",
                "canny(eye(4), mask=eye(3))": "Give it shape",
                "corner_fast(eye(9), 17)": "from 1 to 16",
                "corner_peaks(eye(9), -1)": "0 or more",
                "orb(eye(50), downscale=1)": "more than 1",
                "orb(eye(50) / 0)": "Replace the others",
                "orb(eye(50), n_scales=0)": "Raise n_scales",
                "match_descriptors(eye(2), eye(3))": "one length",
            }
        )


class Features(ScriptTest):
    def test_corner_fast(self):
        calls = ["x", "x, 9", "x, 7, 0.4", "x, 16, 0.01", "x, 1, 0.6", "x[:6]"]
        self.check(by_original(feature.corner_fast, calls, x=GREY), x=GREY)

    def test_corner_peaks(self):
        calls = ["x", "x, 3", "x, 2, 0.5", "x, threshold_rel=0.9", "x, 2, exclude_border=False", "x * 0 + 1"]
        calls += ["x, exclude_border=6", "x, num_peaks=4", "x, 2, indices=False"]
        plateau = np.pad(np.ones((2, 7)), 3)  # of few pixels, which every release sorts stably
        calls += [f"plateau, {distance}" for distance in (1, 2, 3)]
        arrays = {"x": GREY, "plateau": plateau}
        self.check(by_original(feature.corner_peaks, calls, **arrays), **arrays)

    def test_orb_finds_the_same_keypoints(self):
        x = scene((110, 123))
        for settings in {"n_keypoints": 60}, {"downscale": 1.5, "n_scales": 2, "fast_n": 10, "harris_k": 0.1}:
            theirs = feature.ORB(**settings)
            theirs.detect_and_extract(x)
            self.assertGreater(len(set(theirs.scales)), 1)
            order = np.argsort(-theirs.responses)
            expected = {
                n: getattr(theirs, n)[order] for n in ("keypoints", "scales", "orientations", "responses")
            }
            named = ", ".join(f"{name}={value}" for name, value in settings.items())
            script = f"keypoints, bits, scales, orientations, responses = orb(x, {named})"
            self.check(expected, script, "cpu", 1e-11, x=x)

    def test_orb_matches_a_turned_picture(self):
        first = scene((160, 160))
        cosine, sine = np.cos(2.2), np.sin(2.2)
        turn = np.array([[cosine, -sine], [sine, cosine]])
        offset = 80 - turn @ [85, 77]
        second = 0.1 + 0.8 * ndimage.affine_transform(first, turn, offset, order=1, mode="mirror")
        script = "p, a, _, _, _ = orb(first, n_scales=2)\nq, b, _, _, _ = orb(second, n_scales=2)"
        wanted = ["p", "q", "match_descriptors(a, b, max_ratio=0.8)", "a"]
        p, q, pairs, bits = self.values(wanted, script, "cpu", first=first, second=second)
        errors = np.linalg.norm(q[pairs[:, 1]] @ turn.T + offset - p[pairs[:, 0]], axis=1)
        self.assertGreater(len(pairs), 50)
        self.assertGreater(np.mean(errors < 3), 0.9)
        self.assertAlmostEqual(bits.mean(), 0.5, delta=0.1)

    def test_match_descriptors(self):
        random = np.random.default_rng(1)
        arrays = {"u": random.random((30, 16)), "v": random.random((25, 16))}
        arrays["v"][:2] = arrays["u"][3]
        arrays |= {"a": arrays["u"] < 0.5, "b": arrays["v"] < 0.5}
        calls = ["a, b", "a, b, cross_check=False", "a, b, max_distance=0.25", "a, b, max_ratio=0.8", "u, v"]
        calls += [
            "a, b[2:3], max_ratio=0.5",
            "u, v, max_ratio=0.9",
            'u, v, "minkowski", 1',
            'u // 0.3, v // 0.3, "hamming"',
        ]
        self.check(by_original(feature.match_descriptors, calls, **arrays), **arrays)
