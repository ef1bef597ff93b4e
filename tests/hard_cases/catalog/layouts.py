"""Where linkers and programs put code."""

from ..case import PLAIN, Case, Recipe, attached, hot, recorded
from ..workshop import COMPILERS, Program, Workshop, library, under_main

LINKERS = ("bfd", "lld", "mold")

_EXECUTABLES = {
    "PIE": ("-fPIE", "-pie"),
    "fixed address": ("-fno-PIE", "-no-pie"),
    "static": ("-static", "-Wl,--no-eh-frame-hdr"),
}
_HIGH_BASE = {"bfd": "-Ttext-segment", "lld": "--image-base", "mold": "--image-base"}
_BINDINGS = {
    "lazy": ("-Wl,-z,lazy",),
    "-z now": ("-Wl,-z,now",),
    # Debian's start-up files lack the mark without which linkers leave out the second table.
    "-fcf-protection": ("-fcf-protection", "-Wl,-z,lazy,-z,{ibt}"),
}
_FORCE_IBT = {"bfd": "ibtplt", "lld": "force-ibt", "mold": "ibt"}


def _with_library(program: Program, shared: Program, *variables: str) -> Recipe:
    def recipe(workshop: Workshop) -> None:
        path = workshop.build(shared, "libshared.so")
        workshop.record("env", *variables, workshop.build(program.using(str(path))))

    return recipe


def _segment_cases(linker: str) -> list[Case]:
    link = f"-fuse-ld={linker}"
    main, shared = under_main().using(link), library("plain.c").using(link)
    recipes = {}
    for name, compiler in COMPILERS.items():
        for kind, flags in _EXECUTABLES.items():
            recipes[f"{kind}, {name}"] = recorded(PLAIN.using(link, *flags, compiler=compiler))
        recipes[f"shared library, {name}"] = _with_library(main, shared.using(compiler=compiler))
    high = shared.using(f"-Wl,{_HIGH_BASE[linker]}=0x7000000000")
    far = PLAIN.using(link, "-DFAR_SECTION", "-Wl,--section-start=.far=0x800000")
    recipes["library at a high base"] = _with_library(main, high)
    recipes["two executable segments"] = recorded(far)
    recipes["attached with -p"] = attached(PLAIN.using(link))
    return [Case(f"{linker}, {name}", recipe) for name, recipe in recipes.items()]


def _plt_cases(linker: str) -> list[Case]:
    caller = under_main("plt_caller.c").using(f"-fuse-ld={linker}")
    callee = library("plt_callee.c")
    # mold has symbols for its stubs.
    stub = r"main;outer;middle;callee[@$]plt"
    cases = []
    for binding, templates in _BINDINGS.items():
        flags = (template.format(ibt=_FORCE_IBT[linker]) for template in templates)
        recipe = _with_library(caller.using(*flags), callee)
        cases.append(
            Case(
                f"{linker}, {binding}",
                recipe,
                hot(stub, "main;outer;middle;callee", "main;outer;middle"),
            )
        )
    unbound = _with_library(caller.using("-Wl,-z,lazy"), callee, "LD_BIND_NOT=1")
    return [*cases, Case(f"{linker}, in the lazy resolver", unbound, hot("main;outer;middle;..."))]


SEGMENTS = [case for linker in LINKERS for case in _segment_cases(linker)]
PLT = [case for linker in LINKERS for case in _plt_cases(linker)]

_MOVED = under_main("plain.c", "moved_text.c")
MOVED_TEXT = [
    Case("moved while recording", recorded(_MOVED)),
    Case("moved before attaching", attached(_MOVED)),
]
