"""The kernel's image, its modules and BPF programs."""

import pytest
from support import live
from support.inputs import Input
from support.perf_event import BIG, KERNEL_PID, LITTLE, Feature, Mode
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID, A, K, app

MODULE = 0xFFFF_FFFF_C000_0000
BPF = 0xFFFF_FFFF_C100_0000
SYMBOLS = {"_text": 0, "_stext": 0x40, "schedule": 0x100, "do_syscall": 0x200, "_etext": 0x1000}


def kallsyms_text(start=KERNEL_START):
    lines = [f"{start + offset:016x} T {name}\n" for name, offset in SYMBOLS.items()]
    lines += [f"{MODULE + 0x100:016x} t wheel_turn\t[wheel]\n"]
    lines += [f"{MODULE:016x} t wheel_init\t[wheel]\n"]  # a module's symbols are not sorted
    return "".join(lines)


@pytest.fixture
def kallsyms(tmp_path):
    def option(text=kallsyms_text()):
        (tmp_path / "kallsyms").write_text(text)
        return "--kallsyms", tmp_path / "kallsyms"

    return option


def test_kernel_maps_serve_every_process(in_each_container, kallsyms):
    recording = app()
    recording.comm(99, "other")
    recording.sample(PID, [A], [K, K + 0x110])
    recording.sample(99, kernel=[K])
    stacks = in_each_container(recording).folded(*kallsyms(), "--marks")
    assert stacks == {"app;[a];do_syscall_[k];schedule_[k]": 1, "other;schedule_[k]": 1}


def test_a_caller_that_ends_with_its_call_is_not_its_neighbour(stored, kallsyms):
    recording = app()
    recording.sample(PID, kernel=[KERNEL_START + SYMBOLS["do_syscall"]] * 2)
    assert stored(recording).folded(*kallsyms()) == {"app;schedule;do_syscall": 1}


def test_this_machines_kernel_names_nothing_in_anothers(stored):
    recording = app()
    recording.sample(PID, kernel=[K])
    source = stored(recording)
    assert source.folded() == {"app;[[kernel.kallsyms]]": 1}
    assert source.objects()[KERNEL_PATH]["status"] == "missing"


@pytest.mark.parametrize("anchor", ["_text", "_stext"])
@pytest.mark.parametrize("slide", [0x2A0_0000, -0x20_0000])
def test_symbols_from_another_boot_are_moved_by_the_slide(stored, kallsyms, anchor, slide):
    recording = app(kernel=False)
    start = KERNEL_START + slide + SYMBOLS[anchor]
    recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + anchor, start)
    recording.sample(PID, kernel=[K + slide])
    recording.sample(PID, kernel=[K + slide + 0xFF])
    assert stored(recording).folded(*kallsyms()) == {"app;schedule": 2}


def test_a_kallsyms_with_hidden_addresses_names_nothing(stored, kallsyms):
    recording = app()
    recording.sample(PID, kernel=[K])
    hidden = "".join(f"{0:016x} T {name}\n" for name in SYMBOLS)
    assert stored(recording).folded(*kallsyms(hidden)) == {"app;[[kernel.kallsyms]]": 1}


@pytest.mark.parametrize("false_start", [0, 0x1560_0000])
def test_an_old_image_map_covers_neither_user_space_nor_modules(stored, kallsyms, false_start):
    recording = app(kernel=False)
    recording.kernel_map(MODULE, 0x1000, "[wheel]")
    recording.kernel_map(false_start, 2**64 - 1, KERNEL_PATH + "_text", KERNEL_START)
    for address in (K, MODULE + 0x110, 0x2000_0000):
        recording.sample(PID, kernel=[address])
    stacks = stored(recording).folded(*kallsyms())
    assert stacks == {"app;schedule": 1, "app;wheel_turn": 1, "app;[unknown]": 1}


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_a_32_bit_kernel_has_small_addresses(stored, kallsyms, order):
    start = 0x8000_8000
    recording = app(kernel=False, order=order)
    recording.set_machine("nowhere.invalid", "3.4.0", "armv7l")
    recording.long_bits = 32
    recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + "_text", start)
    recording.sample(PID, [A], [start + SYMBOLS["schedule"]])
    assert stored(recording).folded(*kallsyms(kallsyms_text(start))) == {"app;[a];schedule": 1}


def test_the_image_may_come_as_mmap2_with_its_build_id(stored):
    recording = app(kernel=False)
    image = (KERNEL_START, KERNEL_SIZE, KERNEL_PATH + "_text", KERNEL_START)
    recording.mmap(KERNEL_PID, *image, build_id=b"k" * 20, time=0)
    recording.sample(PID, kernel=[K])
    assert stored(recording).objects()[KERNEL_PATH]["build_id"] == "6b" * 20


@pytest.mark.parametrize(
    "path", ["[wheel]", *(f"/lib/modules/0/wheel.ko{ending}" for ending in ("", ".xz", ".zst"))]
)
def test_modules(stored, kallsyms, path):
    recording = app()
    recording.kernel_map(MODULE, 0x1000, path)
    recording.sample(PID, kernel=[MODULE + 0x110, MODULE + 0x10, K + 1])
    assert stored(recording).folded(*kallsyms()) == {"app;schedule;wheel_init;wheel_turn": 1}


def test_a_module_gets_no_name_from_another(stored, kallsyms):
    recording = app()
    recording.kernel_map(MODULE, 0x1000, "/lib/modules/0/sail.ko")
    recording.sample(PID, kernel=[MODULE + 0x110])
    assert stored(recording).folded(*kallsyms()) == {"app;[sail.ko]": 1}


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_bpf_programs_have_their_name_while_they_are_loaded(in_each_container, order):
    recording = app(order=order)
    recording.sample(PID, kernel=[BPF + 4])
    for name in ("bpf_prog_1_first", "bpf_prog_2_second"):
        recording.ksymbol(BPF, 0x40, name)
        recording.sample(PID, kernel=[BPF + 4])
        recording.sample(PID, kernel=[BPF + 0x40])
        recording.ksymbol(BPF, 0x40, name, remove=True)
        recording.sample(PID, kernel=[BPF + 4])
    stacks = in_each_container(recording).folded()
    assert stacks == {"app;bpf_prog_1_first": 1, "app;bpf_prog_2_second": 1, "app;[unknown]": 5}


def test_a_kcore_directory_brings_its_own_kallsyms(tmp_path):
    recording = app()
    recording.features[Feature.DIRECTORY] = recording.words(0)
    recording.sample(PID, kernel=[K])
    recording.write(tmp_path / "data")
    (tmp_path / "kcore_dir").mkdir()
    (tmp_path / "kcore_dir" / "kallsyms").write_text(kallsyms_text())
    assert Input(tmp_path).folded() == {"app;schedule": 1}


def test_perfs_cache_holds_kallsyms_by_build_id(stored, tmp_path):
    recording = app()
    recording.add_build_id(KERNEL_PATH, b"k" * 20, Mode.KERNEL)
    recording.sample(PID, kernel=[K])
    folder, link = tmp_path / KERNEL_PATH / ("6b" * 20), tmp_path / ".build-id/6b" / ("6b" * 19)
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text(kallsyms_text())
    link.parent.mkdir(parents=True)
    link.symlink_to(folder)
    assert stored(recording).folded("--buildid-dir", tmp_path) == {"app;schedule": 1}


@pytest.mark.parametrize(
    "recorded_id, name", [(b"k" * 20, "schedule"), (b"x" * 20, "[[kernel.kallsyms]]")]
)
def test_a_vmlinux_of_the_same_build_is_moved_by_the_slide(stored, tmp_path, recorded_id, name):
    linking = f"-Ttext={KERNEL_START:#x},--defsym=_text=schedule,-e,0,--build-id=0x{'6b' * 20}"
    flags = ["-DNAME=schedule", "-nostdlib", "-static", f"-Wl,{linking}"]
    vmlinux = live.build("one_function.c", tmp_path / "vmlinux", *flags)
    start = KERNEL_START + 0x2A0_0000
    recording = app(kernel=False)
    recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + "_text", start)
    recording.add_build_id(KERNEL_PATH, recorded_id, Mode.KERNEL)
    recording.sample(PID, kernel=[start + 1])
    assert stored(recording).folded("--vmlinux", vmlinux) == {f"app;{name}": 1}


def test_an_image_recorded_with_hidden_addresses_is_still_the_kernel(stored):
    recording = app(kernel=False)
    recording.kernel_map(0, 0, KERNEL_PATH + "_text", 0)
    recording.sample(PID, [A], [K])
    assert stored(recording).folded() == {"app;[a];[[kernel.kallsyms]]": 1}


@pytest.mark.parametrize(
    "text, cause",
    [
        (f"{0:016x} T _text\n{0:016x} T schedule\n", "no addresses"),
        (kallsyms_text() + f"{KERNEL_START + KERNEL_SIZE:x} T x\n", None),
        (kallsyms_text().replace(f"{KERNEL_START + 0x1000:x}", f"{K + KERNEL_SIZE:x}"), "size"),
    ],
)
def test_a_kallsyms_that_cannot_be_the_kernels_is_not_used(stored, kallsyms, text, cause):
    recording = app()
    recording.sample(PID, kernel=[K])
    source = stored(recording)
    warnings = source.info(*kallsyms(text))["warnings"]
    assert [cause in warning for warning in warnings] == ([True] if cause else [])
    assert source.folded(*kallsyms(text)) == {
        "app;[[kernel.kallsyms]]" if cause else "app;schedule": 1
    }
