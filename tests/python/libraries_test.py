"""SciPy's and scikit-learn's array API code, run on Tessera's arrays and on NumPy's."""

import os
import unittest

os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import sklearn
import tessera as ts
from scipy import cluster, fft, integrate, special, stats
from sklearn import decomposition, discriminant_analysis, linear_model, metrics, preprocessing
from support import Case

RNG = np.random.default_rng(3)
X = RNG.normal(size=(40, 5)) * [1, 2, 3, 4, 5]
Y = X @ [1, -1, 0.5, 0, 2] + RNG.normal(size=40)


class LibrariesTest(Case):
    def agree(self, functions):
        for k, function in enumerate(functions):
            with self.subTest(k):
                found = function(ts.asarray(X), ts.asarray(Y))
                self.assertIsInstance(found, ts.Array)
                self.close(found, function(X, Y), 1e-9)

    def test_scipy(self):
        self.agree(
            [
                lambda x, y: special.logsumexp(x, axis=0),
                lambda x, y: special.softmax(x, axis=1),
                lambda x, y: stats.zscore(x, ddof=1),
                lambda x, y: stats.skew(x) + stats.kurtosis(x) + stats.moment(x, 3) + stats.sem(x),
                lambda x, y: stats.pearsonr(x[:, 0], y).pvalue,
                lambda x, y: stats.ttest_1samp(x, 0.5).statistic,
                lambda x, y: stats.entropy(abs(x)),
                lambda x, y: fft.irfft(fft.rfft(y) ** 2),
                lambda x, y: integrate.trapezoid(x, axis=0) + integrate.simpson(x, axis=0),
                lambda x, y: cluster.vq.whiten(x),
            ]
        )

    def test_scikit_learn(self):
        self.enterContext(sklearn.config_context(array_api_dispatch=True))
        self.agree(
            [
                lambda x, y: decomposition.PCA(3, svd_solver="full").fit_transform(x),
                lambda x, y: linear_model.Ridge(solver="svd").fit(x, y).predict(x),
                lambda x, y: (
                    discriminant_analysis.LinearDiscriminantAnalysis().fit(x, (y > 0) * 1).predict_proba(x)
                ),
                lambda x, y: preprocessing.MinMaxScaler().fit_transform(x),
                lambda x, y: preprocessing.StandardScaler().fit_transform(x),
                lambda x, y: metrics.pairwise.rbf_kernel(x, gamma=0.01),
                lambda x, y: metrics.r2_score(x, x + y[:, None] / 9, multioutput="raw_values"),
            ]
        )


if __name__ == "__main__":
    unittest.main()
