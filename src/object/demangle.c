#include "object/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// The C++ demangler takes about 200 bytes of stack for each character of a symbol.
#define MAX_SYMBOL_LENGTH (8 * PM_KIB)
// Back references let a short symbol stand for an enormous name.
#define MAX_NAME_LENGTH (64 * PM_KIB)

struct name {
	struct pm_buffer text;
	jmp_buf too_long;
};

static void append_piece(const char *piece, size_t length, void *context)
{
	struct name *name = context;
	if (name->text.count + length > MAX_NAME_LENGTH)
		longjmp(name->too_long, 1); // the demanglers have no other way to stop
	pm_append(&name->text, piece, length);
}

static bool demangle(const char *symbol, struct name *name)
{
	if (setjmp(name->too_long))
		return false;
	// Rust's older mangling is valid C++ too.
	if (rust_demangle_callback(symbol, 0, append_piece, name))
		return true;
	name->text.count = 0;
	int style = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT;
	return cplus_demangle_v3_callback(symbol, style, append_piece, name);
}

// Stores name if given, and returns what is stored.
static const char *remember(struct pm_demangler *demangler, size_t id, const char *name)
{
	pthread_mutex_lock(&demangler->lock);
	if (name && pm_extend(&demangler->known, id + 1))
		demangler->known.at[id] = name;
	else if (!name && id < demangler->known.count)
		name = demangler->known.at[id];
	pthread_mutex_unlock(&demangler->lock);
	return name;
}

const char *pm_demangle(struct pm_demangler *demangler, const char *symbol)
{
	if (!(pm_starts_with(symbol, "_Z") || pm_starts_with(symbol, "_R")) ||
	    pm_string_length(symbol) > MAX_SYMBOL_LENGTH)
		return symbol;
	const char *result = remember(demangler, pm_string_id(symbol), NULL);
	if (result)
		return result;
	struct name name = { .text = { 0 } };
	result = symbol;
	if (demangle(symbol, &name) && name.text.count)
		result = pm_intern_text(demangler->strings, (char *)name.text.at, name.text.count);
	free(name.text.at);
	return remember(demangler, pm_string_id(symbol), result);
}

void pm_demangler_deinit(struct pm_demangler *demangler)
{
	free(demangler->known.at);
}
