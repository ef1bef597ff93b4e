"""Where the text of source files is sought, and which files may be read."""

import os

import pytest
from support import live
from support.annotation import annotate, sampled_at
from support.environment import tool
from support.inputs import Input
from support.oracles import output_of
from support.pprof import Function, Line, Location, Sample
from support.pprof_builder import APP, encode, profile_of

SOURCE = "int f(int x) { return x + 1; }"


def naming(path, line=1, function="f"):
    """A profile whose one sample is on this line."""
    place = Location(APP, APP.start, (Line(Function(function, "", str(path), 0), line),))
    return Input(stdin=encode(profile_of([Sample((place,), (1, 1), {})])))


def shown(source, *options, **how):
    """The sampled line's text, and the notes."""
    (function,) = annotate(source, "f", "--show", "lines", *options, **how)
    (line,) = (line for line in function["lines"] if line["self"])
    return line["text"], " ".join(function["notes"])


def write(path, text=SOURCE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.fixture
def compiled(stored, tmp_path):
    """Compiles src/f.c by a relative path, and gives a recording of it."""

    def make(compiler):
        write(tmp_path / "src" / "f.c")
        command = f"cd '{tmp_path}' && '{tool(compiler)}' -g -shared -Wl,--build-id src/f.c -o f.so"
        output_of("sh", "-c", command)
        library = tmp_path / "f.so"
        return stored(sampled_at(library, [live.address_of(library, "f")]))

    return make


def make_newer(path):
    later = path.stat().st_mtime + 100
    os.utime(path, (later, later))


def test_a_file_that_is_newer_than_its_binary_is_shown_with_a_note(compiled, tmp_path):
    source = compiled("gcc")
    assert shown(source) == (SOURCE, "")
    make_newer(tmp_path / "src" / "f.c")
    text, notes = shown(source)
    assert text == SOURCE and "f.c: is newer" in notes


def test_a_checksum_outranks_the_time(compiled, tmp_path):
    source = compiled("clang-19")
    make_newer(tmp_path / "src" / "f.c")
    assert shown(source) == (SOURCE, "")
    os.utime(write(tmp_path / "src" / "f.c", "int g;"), (1, 1))
    text, notes = shown(source)
    assert text is None and "checksum" in notes
    assert shown(source, "--source-dir", write(tmp_path / "old" / "f.c").parent) == (SOURCE, "")


def test_a_moved_file_is_found_by_the_end_of_its_path(tmp_path):
    source = naming("/gone/app/src/f.c")
    text, notes = shown(source)
    assert text is None and "/gone/app/src/f.c: cannot be found" in notes
    for name in "f.c", "src/f.c", "app/src/f.c":
        write(tmp_path / name, name)
        assert shown(source, "--source-dir", tmp_path) == (name, "")
    write(tmp_path / "root/gone/app/src/f.c")
    assert shown(source, "--sysroot", tmp_path / "root") == (SOURCE, "")
    assert "cannot search" in source.error("annotate", "f", "--source-dir", tmp_path / "none")


def test_a_bare_name_does_not_hide_the_file_at_its_path(tmp_path):
    source = naming(write(tmp_path / "system" / "string.h"))
    own = write(tmp_path / "project" / "string.h", "other")
    assert shown(source, "--source-dir", own.parent) == (SOURCE, "")


def test_only_what_looks_like_source_code_is_read(tmp_path):
    (tmp_path / "link.c").symlink_to(write(tmp_path / "id_rsa"))
    write(tmp_path / ".env")
    write(tmp_path / "binary.c", b"int\0")
    os.truncate(write(tmp_path / "huge.c"), 2**24 + 1)
    for name in "id_rsa", "link.c", ".env", "binary.c", "huge.c":
        text, notes = shown(naming(tmp_path / name), "--source-dir", tmp_path)
        assert text is None and "does not look like source code" in notes
    os.mkfifo(tmp_path / "fifo.c")
    assert shown(naming(tmp_path / "fifo.c"))[0] is None
    assert shown(naming(write(tmp_path / "include" / "vector"))) == (SOURCE, "")


@pytest.mark.parametrize(
    "content, line, expected",
    [
        (b"\xef\xbb\xbfa\r\nb", 1, "a"),
        (b"a\r\n\xc3\xa9\tb\xff", 2, "é       b\ufffd"),
        (b"a\n", 2, None),
        (b"", 1, None),
        (b"a\n", 2**32 - 1, None),
        (b"x" * 5000, 1, "x" * 2000 + "…"),
    ],
    ids=range(6),
)
def test_awkward_text(tmp_path, content, line, expected):
    assert shown(naming(write(tmp_path / "f.c", content), line))[0] == expected


def test_source_and_names_stay_text(tmp_path):
    escape = "\x1b[2J\x9b"
    source = naming(write(tmp_path / f"{escape}.c", escape), function=f"f{escape}")
    printed = source.run("annotate", f"f{escape}").stdout.decode()
    assert printed.count("\\x1b[2J\\x9b") == 3 and not set(printed) & {"\x1b", "\x9b"}
