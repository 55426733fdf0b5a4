"""The stand-in GPU, for a process that has its libraries on LD_LIBRARY_PATH."""

import ctypes

from tests.testing.programs import BUILD

MS = 1_000_000
SIDE_STREAM = 50 * 16

ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
_launch = ctypes.CDLL(str(BUILD / "libstand_in_device.so")).stand_in_launch
_launch.argtypes = ctypes.c_char_p, ctypes.c_int64, ctypes.c_void_p


def launch(duration_ns, stream=0):
    """Queues a kernel with that planted cost."""
    _launch(b"kernel", duration_ns, stream)
