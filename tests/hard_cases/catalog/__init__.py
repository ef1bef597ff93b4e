"""Every case, by the kind of failure that it provokes."""

from ..case import Case
from . import (
    address_reuse,
    binaries,
    compilers,
    debug_info,
    generated_code,
    kernels,
    layouts,
    other_cpus,
    unwinding,
)

KINDS: dict[str, list[Case]] = {
    "segment layouts": layouts.SEGMENTS,
    "vDSO": kernels.VDSO,
    "signal frames": unwinding.SIGNALS,
    "PLT": layouts.PLT,
    "unusual CFI": unwinding.UNUSUAL_CFI,
    "no .eh_frame": unwinding.NO_EH_FRAME,
    "calls that never return": unwinding.NO_RETURN,
    "dump too short": unwinding.SHORT_DUMPS,
    "address reuse": address_reuse.CASES,
    "other CPUs": other_cpus.CASES,
    "rebuilt binary": binaries.REBUILT,
    "deleted binary, container": binaries.OUT_OF_REACH,
    "another kernel": kernels.SYMBOLS,
    "debug info elsewhere": debug_info.CASES,
    "compilers": compilers.CASES,
    "JIT": generated_code.CASES,
    "text on huge pages": layouts.MOVED_TEXT,
}
