"""CUDA's driver API and HIP, through ctypes. They need nothing but the vendor's own library."""

from __future__ import annotations

import contextlib
import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

_HIP = [f"libamdhip64.so{version}" for version in (".7", ".6", ".5", "")]
_WORDS = 2**20
_FILL = b"\x5a\xa5\x3c\x69"


class NoLibrary(Exception):
    pass


class DriverError(Exception):
    pass


class Driver:
    """With no vendor, it is the first whose library loads."""

    def __init__(self, vendor: str) -> None:
        rocm = os.path.join(os.environ.get("ROCM_PATH", "/opt/rocm"), "lib")
        files = {"nvidia": ["libcuda.so.1"], "amd": [*_HIP, *(os.path.join(rocm, name) for name in _HIP)]}
        for self.vendor in [vendor] if vendor else files:
            for file in files[self.vendor]:
                with contextlib.suppress(OSError):
                    self._library = ctypes.CDLL(file)
                    self.name = "CUDA" if self.vendor == "nvidia" else "HIP"
                    self._call("cuInit", "hipInit", 0)
                    return
        raise NoLibrary("libamdhip64.so" if vendor == "amd" else "libcuda.so.1")

    def _call(self, cuda: str, hip: str, *arguments: Any) -> None:
        function = cuda if self.vendor == "nvidia" else hip
        code = getattr(self._library, function)(*arguments)
        if code:
            raise DriverError(f"{function} gave {self._error_name(code)} ({code})")

    def _error_name(self, code: int) -> str:
        name = c_char_p()
        if self.vendor == "nvidia":
            self._library.cuGetErrorName(code, byref(name))
        else:
            self._library.hipGetErrorName.restype = c_char_p
            name = c_char_p(self._library.hipGetErrorName(code))
        return (name.value or b"an unknown error").decode(errors="replace")

    def _device(self, ordinal: int) -> c_int:
        device = c_int()
        self._call("cuDeviceGet", "hipDeviceGet", byref(device), ordinal)
        return device

    def addresses(self) -> list[str]:
        """Each GPU's PCI address, in the library's order."""
        count, text = c_int(), ctypes.create_string_buffer(32)
        self._call("cuDeviceGetCount", "hipGetDeviceCount", byref(count))
        found = []
        for ordinal in range(count.value):
            self._call("cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId", text, len(text), self._device(ordinal))
            found.append(text.value.decode().lower())
        return found

    def compute(self, ordinal: int) -> dict[str, int]:
        """The host writes a pattern, the GPU fills half of it with another, and both are read back."""
        if self.vendor == "nvidia":
            context = c_void_p()
            self._call("cuDevicePrimaryCtxRetain", "", byref(context), self._device(ordinal))
            self._call("cuCtxSetCurrent", "", context)
        else:
            self._call("", "hipSetDevice", ordinal)
        sent, memory = os.urandom(4 * _WORDS), c_void_p()
        size, back = c_size_t(len(sent)), ctypes.create_string_buffer(len(sent))
        self._call("cuMemAlloc_v2", "hipMalloc", byref(memory), size)
        self._call("cuMemcpyHtoD_v2", "hipMemcpyHtoD", memory, sent, size)
        self._call("cuMemsetD32_v2", "hipMemsetD32", memory, int.from_bytes(_FILL, "little"), c_size_t(_WORDS // 2))
        self._call("cuMemcpyDtoH_v2", "hipMemcpyDtoH", back, memory, size)  # waits for the filling
        expected = _FILL * (_WORDS // 2) + sent[2 * _WORDS :]
        wrong = 0 if back.raw == expected else sum(one != other for one, other in zip(back.raw, expected))
        return {"checked": len(expected), "wrong": wrong}
