"""The .deb. scripts/check-install installs it in a clean Debian."""

import re

import pytest

from support.environment import BUILD, tool
from support.oracles import output_of

pytestmark = pytest.mark.install


def test_package_has_its_files_and_names_what_it_loads(tmp_path):
    quickly = "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"
    output_of(tool("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, *quickly)
    (package,) = tmp_path.glob("perfmill_*.deb")

    def packages(field):
        return set(re.findall(r"(?:^|, )([^\s,]+)", output_of("dpkg-deb", "-f", package, field)))

    assert {"libc6", "libdw1", "libncursesw6", "libsqlite3-0", "libzstd1"} <= packages("Depends")
    loaded = re.findall(rb"(lib[a-z]+)\.so\.(\d+)\0", (BUILD / "perfmill").read_bytes())
    linked = output_of("ldd", BUILD / "perfmill").encode()
    on_demand = {(name + major).decode() for name, major in loaded if name + b"." not in linked}
    assert packages("Recommends") == on_demand | {"linux-perf"}

    entries = [line.split() for line in output_of("dpkg-deb", "-c", package).splitlines()]
    assert {entry[1] for entry in entries} == {"root/root"}
    assert {
        "./usr/bin/perfmill",
        "./usr/include/perfmill.h",
        "./usr/libexec/perfmill/compat/perf_to_profile",
        "./usr/share/doc/perfmill/copyright",
        "./usr/share/man/man1/perfmill-top.1.gz",
        "./usr/share/zsh/vendor-completions/_perfmill",
    } <= {entry[5] for entry in entries}
