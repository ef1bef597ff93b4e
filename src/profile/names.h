// Shorter forms of function names.
#ifndef PM_PROFILE_NAMES_H
#define PM_PROFILE_NAMES_H

#include "base/intern.h"

// How much of name comes before its argument list. Parentheses that are part of the name stay:
// "(anonymous namespace)::f", "f(int)::{lambda()#1}::g", "f<(E)0>", "pkg.(*T).M".
size_t pm_length_without_arguments(const char *name);
// Java's maps name a class as a type, "Ljava/io/File;::read". This skips the L.
const char *pm_without_java_prefix(const char *name);
// Finishes a Rust name that was demangled as C++: drops its hash and decodes its escapes. Both
// strings are interned, and any other name comes back as it is.
const char *pm_tidy_rust_name(struct pm_strings *strings, const char *name);

#endif
