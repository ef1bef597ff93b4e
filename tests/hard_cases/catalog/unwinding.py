"""Frames that take more than the usual rule to get past, or that nothing gets past."""

from ..case import PLAIN, Case, hot, recorded, reworked
from ..verdict import NO_NAME, Verdict
from ..workshop import COMPILERS, NO_CACHE, under_main
from .compilers import GO_STACKS, go
from .debug_info import behind_debuglink
from .generated_code import BETWEEN_NATIVE_FRAMES


def dump_of(size: int) -> tuple[str, ...]:
    return ("--call-graph", f"dwarf,{size}", *NO_CACHE)


def _signal(name: str, victim: str, own_stack: bool = False) -> Case:
    flags = "SA_ONSTACK" if own_stack else "0"
    program = under_main("signals.c").using(f"-DVICTIM={victim}", f"-DFLAGS={flags}")
    return Case(
        name,
        # A signal frame holds the vector registers, up to 11 KiB of them.
        recorded(program, dump_of(16384)),
        hot(f"main;outer;middle;{victim};_+restore_rt|{NO_NAME};handler"),
        Verdict.STOPPED if own_stack else Verdict.RIGHT,
        stop="other-stack" if own_stack else "",
    )


SIGNALS = [
    _signal("in a handler", "faults_later"),
    _signal("fault on a first instruction", "faults_at_once"),
    _signal("sigaltstack", "faults_later", own_stack=True),
]


def _unusual(name: str, function: str, compiler: str = "gcc") -> Case:
    program = under_main("unusual_cfi.c").using(f"-DUNUSUAL={function}", compiler=compiler)
    return Case(name, recorded(program), hot(f"main;outer;middle;{function};inner"))


def _openssl(cipher: str) -> Case:
    program = under_main("openssl.c").using(f"-DCIPHER=EVP_{cipher}", "-lcrypto", "-Wl,-z,now")
    return Case(f"OpenSSL's {cipher}", recorded(program), hot("main;outer;middle;..."))


UNUSUAL_CFI = [
    _unusual("CFA in another register", "uses_register"),
    _unusual("CFA as an expression", "uses_expression"),
    _unusual("remembered state", "restores_state"),
    *(_unusual(f"realigned stack, {name}", "realigns", cc) for name, cc in COMPILERS.items()),
    *(_unusual(f"alloca, {name}", "allocates", cc) for name, cc in COMPILERS.items()),
    *map(_openssl, ("aes_256_gcm", "aes_128_cbc", "chacha20")),
]

_NO_TABLES = PLAIN.using("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
NO_EH_FRAME = [
    *(
        Case(f".debug_frame, {name}", recorded(_NO_TABLES.using(compiler=compiler)))
        for name, compiler in COMPILERS.items()
    ),
    Case(".debug_frame in a separate file", reworked(_NO_TABLES, behind_debuglink)),
    Case("Go", go(), GO_STACKS),
    Case("frame pointers only", recorded(_NO_TABLES.using("-g0", "-O0"))),
    BETWEEN_NATIVE_FRAMES,
    Case(
        "no frame pointers either",
        recorded(_NO_TABLES.using("-g0")),
        attainable=Verdict.STOPPED,
        stop="no-unwind-data",
    ),
]

_UNPADDED = under_main("no_return.c").using("-Os")
NO_RETURN = [
    Case("GCC", recorded(_UNPADDED.using("-fno-toplevel-reorder", "-fno-reorder-functions"))),
    Case("Clang", recorded(_UNPADDED.using(compiler=COMPILERS["Clang"]))),
]

RECURSION = under_main("recursion.c")
_DEEP = hot("main;outer;middle;" + 50 * "descend;" + "inner")
SHORT_DUMPS = [
    *(
        Case(
            f"dwarf,{size}",
            recorded(RECURSION, dump_of(size)),
            _DEEP,
            Verdict.STOPPED,
            "dump-too-short",
        )
        for size in (1024, 8192)
    ),
    Case("dwarf,16384, which is enough", recorded(RECURSION, dump_of(16384)), _DEEP),
]
