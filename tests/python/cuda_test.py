"""DLPack on CUDA. The GPU is the stand-in, so this shows that the calls are right, and no more."""

import unittest

import numpy as np
import tessera as ts
from support import Case, coefficients, first_integrals, triangles


class Foreign:
    """Another library's array on the card, which here shares one of Tessera's."""

    def __init__(self, x):
        self.__dlpack_device__, self.x, self.streams = x.__dlpack_device__, x, []

    def __dlpack__(self, *, stream):
        self.streams.append(stream)
        return self.x.__dlpack__(stream=stream, max_version=(1, 0))


class CudaTest(Case):
    def test_an_array_goes_out_and_comes_in_on_the_card(self):
        v = triangles(40)
        x = ts.asarray(v, device="cuda:0") * 2
        self.assertEqual(x.__dlpack_device__(), (2, 0))
        self.assertIn("dltensor_versioned", repr(x.__dlpack__(max_version=(1, 0))))
        self.assertIn('"dltensor"', repr(x.__dlpack__()))
        foreign = Foreign(x)
        for found in (ts.from_dlpack(foreign), ts.asarray(foreign), ts.add(foreign, 0)):
            self.assertEqual(found.device, "cuda:0")
            self.same(found, 2 * v)
        self.assertEqual(foreign.streams, [1] * 3)
        self.close(ts.jit(ts.vmap(coefficients))(foreign)[:, :3], first_integrals(2 * v))

    def test_the_host_gets_a_copy_on_request(self):
        x = ts.arange(3, dtype=ts.uint8, device="cuda:0")
        self.same(np.from_dlpack(x, device="cpu"), np.arange(3, dtype=np.uint8))
        self.assertRaises(BufferError, np.from_dlpack, x, device="cpu", copy=False)
        self.assertRaises(BufferError, x.__dlpack__)

    def test_a_compiled_function_runs_again_on_the_card(self):
        x = np.arange(20_000.0)
        ts.configure(device="auto")
        self.assertEqual(ts.sqrt(x).device, "cpu")
        ts.configure(device="cuda")
        f = ts.jit(np.sqrt)
        for k in range(5):
            result = f(x + k)
            self.assertEqual(result.device, "cuda:0")
            self.close(result, np.sqrt(x + k))


if __name__ == "__main__":
    unittest.main()
