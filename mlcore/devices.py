"""The hardware that networks run on. It is examined on first use, never at import."""

import os
from functools import cache

import torch


@cache
def device() -> torch.device:
    """CUDA where present; set CUDA_VISIBLE_DEVICES to nothing to stay on the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def autocast_dtype() -> torch.dtype | None:
    """bfloat16 where the hardware computes in it; None elsewhere, since emulating it is slow."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else None


def autocast() -> torch.autocast:
    """Mixed precision on `device()` where it pays, and nothing elsewhere."""
    return torch.autocast(device().type, dtype=torch.bfloat16, enabled=autocast_dtype() is not None)


def description() -> str:
    """Such as "CPU, 4 cores, float32"."""
    name = torch.cuda.get_device_name() if device().type == "cuda" else f"CPU, {os.cpu_count()} cores"
    return f"{name}, {'bfloat16' if autocast_dtype() else 'float32'}"
