"""How NumPy is to use the processor. Programs call this before they import NumPy."""

import os
import platform


def prefer_avx2() -> None:
    """Sorting counts the features, and NumPy's AVX-512 sort is 3 times slower on AMD Zen 4.

    See https://github.com/numpy/x86-simd-sort/issues/6. A choice made by the user stands.
    """
    if platform.machine() == "x86_64" and "NPY_ENABLE_CPU_FEATURES" not in os.environ:
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
