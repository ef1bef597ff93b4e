"""What compilers make of functions. Each recipe leaves its binary as "program"."""

from tests.support.oracles import output_of

from ..case import INLINED, INLINED_STACK, Case, Recipe, hot, recorded
from ..workshop import COMPILERS, PROGRAMS, Workshop, under_main

# rustc and go run outside the workshop: they need their real homes.


def _rust(*flags: str) -> Recipe:
    def recipe(workshop: Workshop) -> None:
        binary = workshop.folder / "program"
        rustc = ("env", "RUSTC_BOOTSTRAP=1", workshop.tool("rustc"))
        output_of(*rustc, "-O", "-g", "-Dwarnings", *flags, PROGRAMS / "chain.rs", "-o", binary)
        workshop.record(binary)

    return recipe


def go(*flags: str) -> Recipe:
    def recipe(workshop: Workshop) -> None:
        binary = workshop.folder / "program"
        output_of(workshop.tool("go"), "build", *flags, "-o", binary, PROGRAMS / "chain.go")
        # The scheduler would interrupt the loop with signals.
        workshop.record("env", "GODEBUG=asyncpreemptoff=1", binary)

    return recipe


_GO_ROOT = r"runtime\.goexit(\.abi0)?;runtime\.main;main\.main;main\.outer"
GO_STACKS = hot(rf"{_GO_ROOT};main\.relay;main\.\(\*grid\)\.inner", f"{_GO_ROOT};...")
_RUST_STACK = hot("main;(chain::)?outer;(chain::)?relay;.*inner.*;(chain::)?kernel")
_TEMPLATE_STACK = hot(r"main;outer;middle;.*for_each.*;.*operator\(\).*;.*inner.*")


def _c_cases(name: str, compiler: str) -> list[Case]:
    inlined = INLINED.using(compiler=compiler)
    templates = under_main("templates.cc").using("-lstdc++", compiler=compiler)
    lto = ("-flto", "-fuse-ld=lld") if name == "Clang" else ("-flto",)
    aliases = under_main("aliases.c").using(compiler=compiler)
    return [
        Case(f"{name}, DWARF 4", recorded(inlined.using("-gdwarf-4")), hot(INLINED_STACK)),
        Case(f"{name}, DWARF 5", recorded(inlined.using("-gdwarf-5")), hot(INLINED_STACK)),
        Case(f"{name}, LTO", recorded(under_main("across_files.c").using(*lto, compiler=compiler))),
        Case(f"{name}, C++", recorded(templates), _TEMPLATE_STACK),
        Case(f"{name}, C++, LTO", recorded(templates.using(*lto)), _TEMPLATE_STACK),
        Case(f"{name}, aliases", recorded(aliases), hot("main;outer;middle;inner(_alias|_weak)?")),
    ]


CASES = [
    *(case for name, compiler in COMPILERS.items() for case in _c_cases(name, compiler)),
    Case("GCC, .cold part", recorded(under_main("cold.c"))),
    Case(
        "Rust, legacy mangling",
        _rust("-Zunstable-options", "-Csymbol-mangling-version=legacy"),
        _RUST_STACK,
    ),
    Case("Rust, v0 mangling", _rust("-Csymbol-mangling-version=v0"), _RUST_STACK),
    Case("Go, uncompressed DWARF", go("-ldflags=-compressdwarf=false"), GO_STACKS),
]
