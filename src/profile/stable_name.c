#include "profile/stable_name.h"

#include "base/text.h"
#include "profile/names.h"

#include <fnmatch.h>

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define HASH_DIGITS 16

// Takes one or more of these characters from the end, and what stands before them.
static bool take_numbered(struct pm_text *text, const char *before, const char *digits)
{
	struct pm_text rest = *text;
	while (rest.length && strchr(digits, rest.at[rest.length - 1]))
		rest.length--;
	if (rest.length == text->length || !pm_take_suffix(&rest, before) || !rest.length)
		return false;
	*text = rest;
	return true;
}

static bool take_ending(struct pm_text *text, const char *ending)
{
	return text->length > strlen(ending) && pm_take_suffix(text, ending);
}

// A bare number is not one of these: Go's closures are main.f.func1.2.
static bool take_variant(struct pm_text *text)
{
	static const char *const numbered[] = { ".isra.",   ".constprop.",   ".part.",
						".cold.",   ".lto_priv.",    ".localalias.",
						".llvm.",   ".specialized.", ".__uniq.",
						".__part.", ".argprom." };
	static const char *const plain[] = {
		".cold",	".localalias",	      ".isra",
		".constprop",	".argprom",	      ".argelim",
		"-liftoff",	"-turbofan", // V8's WebAssembly, and then .NET
		"[PreJIT]",	"[QuickJitted]",      "[MinOptJitted]",
		"[Optimized]",	"[OptimizedTier1]",   "[OptimizedTier1OSR]",
		"[ReadyToRun]", "[InstrumentedTier]", "[InstrumentedTierOptimized]",
	};
	for (size_t i = 0; i < PM_COUNT(numbered); i++)
		if (take_numbered(text, numbered[i], DIGITS))
			return true;
	for (size_t i = 0; i < PM_COUNT(plain); i++)
		if (take_ending(text, plain[i]))
			return true;
	return take_numbered(text, "+0x", HEX);
}

static struct pm_text without_endings(const char *name)
{
	struct pm_text text = { name, strlen(name) };
	// The demanglers' forms of a suffix, and a symbol's version.
	static const char *const cuts[] = { " [clone .", " (.llvm.", "@@", "@GLIBC", "@CXXABI" };
	for (size_t i = 0; i < PM_COUNT(cuts); i++) {
		const char *cut = strstr(name, cuts[i]);
		if (cut && cut > name)
			text.length = PM_MIN(text.length, (size_t)(cut - name));
	}
	while (take_variant(&text))
		;
	return text;
}

// What stands in for the names of an object's code.
static const char *stable_object(struct pm_strings *strings, const char *name)
{
	if (fnmatch("\\[perf-[0-9]*.map*]", name, 0) == 0 ||
	    fnmatch("\\[jit*-[0-9]*.*]", name, 0) == 0)
		return pm_intern(strings, "[generated]");
	struct pm_text text = { name, strlen(name) - 1 }, rest = text;
	if (pm_take_suffix(&rest, ">") && take_numbered(&rest, " <", HEX))
		text = rest;
	for (rest = text; take_numbered(&rest, ".", DIGITS);)
		;
	bool is_library = rest.length > 3 && memcmp(rest.at + rest.length - 3, ".so", 3) == 0;
	return pm_intern_format(strings, "%.*s]", (int)(is_library ? rest : text).length, name);
}

// V8 writes "JS:*name /folder/file.js:LINE:COLUMN", where the sign is the tier. Any edit further up
// moves the line, so it stays only where there is no name.
static const char *stable_script(struct pm_strings *strings, struct pm_text text)
{
	static const char *const tags[] = { "JS:",   "LazyCompile:", "Function:",
					    "Eval:", "Script:",	     "InterpretedFunction:" };
	size_t tag = 0;
	while (tag < PM_COUNT(tags) && !pm_take_prefix(&text, tags[tag]))
		tag++;
	if (tag == PM_COUNT(tags) || pm_starts_with_text(text, ":"))
		return NULL;
	while (text.length && strchr("*~^+'", *text.at))
		pm_skip(&text, 1);
	const char *folder =
		memmem(text.at, text.length, " /", 2) ?: memmem(text.at, text.length, " file:/", 7);
	const char *space = folder ?: memrchr(text.at, ' ', text.length);
	if (space && space > text.at && take_numbered(&text, ":", DIGITS))
		take_numbered(&text, ":", DIGITS);
	const char *end = text.at + text.length;
	const char *file = folder ? (char *)memrchr(text.at, '/', text.length) + 1 : end;
	return pm_intern_format(strings, "JS:%.*s%.*s",
				(int)((folder ? folder + 1 : end) - text.at), text.at,
				(int)(end - file), file);
}

// How much to leave out here: a Rust crate's "[hash]", a BPF program's "hash_", the number and
// address of a Java lambda's class, or the folders in Python's "py::name:/folder/file.py".
static size_t varying_length(const char *name, size_t at)
{
	const char *rest = name + at;
	struct pm_text before = { name, at };
	if (*rest == '[' && at) {
		size_t digits = strspn(rest + 1, HEX);
		bool is_hash = digits > HASH_DIGITS / 2 && pm_starts_with(rest + 1 + digits, "]::");
		return is_hash ? digits + 2 : 0;
	}
	if (pm_text_is(before, "bpf_prog_"))
		return strspn(rest, HEX) == HASH_DIGITS && rest[HASH_DIGITS] == '_'
			       ? HASH_DIGITS + 1
			       : 0;
	if (*rest == '/' && pm_starts_with(name, "py::"))
		return (size_t)(pm_base_name(rest) - rest);
	if (!pm_take_suffix(&before, "$$Lambda"))
		return 0;
	size_t length = *rest == '$' ? 1 + strspn(rest + 1, DIGITS) : 0;
	if (rest[length] && strchr("/.+", rest[length]) && pm_is_digit(rest[length + 1]))
		length += 1 + strspn(rest + length + 1, HEX "x");
	return length;
}

const char *pm_stable_name(struct pm_strings *strings, const char *name)
{
	if (pm_starts_with(name, "0x") && !name[2 + strspn(name + 2, HEX)])
		return pm_intern(strings, "[unknown]");
	if (*name == '[' && pm_ends_with(name, "]"))
		return stable_object(strings, name);
	struct pm_text text = without_endings(pm_without_java_prefix(name));
	const char *script = stable_script(strings, text);
	if (script)
		return script;
	name = pm_tidy_rust_name(strings, pm_intern_bytes(strings, text.at, text.length));
	PM_AUTO_FREE struct pm_buffer stable = { 0 };
	size_t kept = 0;
	for (size_t at = 0; name[at];) {
		size_t varying = varying_length(name, at);
		if (varying) {
			pm_append(&stable, name + kept, at - kept);
			kept = at + varying;
		}
		at += varying ?: 1;
	}
	if (!kept)
		return name;
	pm_append_text(&stable, name + kept);
	return pm_intern_bytes(strings, stable.at, stable.count);
}
