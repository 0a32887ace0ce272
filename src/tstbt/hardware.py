"""What this process may use. The scheduler narrows it through the environment."""

import ctypes.util
import os
import platform

CORES_VARIABLE = "TSTBT_CORES"
TRIAL_WORKERS_VARIABLE = "TSTBT_TRIAL_WORKERS"


def cores() -> int:
    if CORES_VARIABLE in os.environ:
        return int(os.environ[CORES_VARIABLE])
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpus() -> int:
    import ctranslate2  # far lighter than torch

    return ctranslate2.get_cuda_device_count()


def gpu_names() -> list[str]:
    count = gpus()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(number) for number in range(count)]


def keep_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        # By default each large activation is mapped and unmapped, and every page of it faults on every step.
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)


def faster_allocator() -> dict[str, str]:
    """Variables under which a new process trains faster on the CPU, with the same results.

    The bf16 kernels' cache fragments glibc's heap, until up to a fifth of each update goes into malloc.
    """
    library = None if "LD_PRELOAD" in os.environ else ctypes.util.find_library("tcmalloc_minimal")
    return {"LD_PRELOAD": library} if library and not gpus() else {}
