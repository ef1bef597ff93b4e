#include "object/kallsyms.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>

#define PIECE_SIZE (64 * PM_KIB)

struct symbol {
	uint64_t address;
	const char *name;
	uint16_t length;
	uint16_t module, module_length; // where the module's name is, counted from name
	bool global;
};

struct pm_kallsyms {
	pthread_mutex_t lock;
	atomic_bool wanted;
	int fd; // -1 at the end
	struct pm_arena text;
	struct pm_text unfinished_line;
	PM_VECTOR(struct symbol) kernel, modules;
	bool unsorted;
};

struct pm_kallsyms *pm_kallsyms_open(const char *path)
{
	PM_AUTO_CLOSE int fd = pm_open_regular(path, NULL);
	struct pm_kallsyms *kallsyms = fd < 0 ? NULL : PM_NEW(struct pm_kallsyms, 1);
	if (kallsyms) {
		kallsyms->fd = pm_take_fd(&fd);
		kallsyms->unfinished_line.at = "";
	}
	return kallsyms;
}

void pm_kallsyms_destroy(struct pm_kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	pm_close_slot(&kallsyms->fd);
	pm_arena_deinit(&kallsyms->text);
	free(kallsyms->kernel.at);
	free(kallsyms->modules.at);
	free(kallsyms);
}

// ADDRESS TYPE NAME [MODULE]
static void read_line(struct pm_kallsyms *kallsyms, struct pm_text line)
{
	struct symbol symbol = { 0 };
	if (!pm_take_hex(&line, &symbol.address) || !symbol.address || line.length < 3 ||
	    line.length > UINT16_MAX)
		return;
	char type = (char)tolower((unsigned char)line.at[0]);
	symbol.global = type != line.at[0];
	line = pm_trim((struct pm_text){ line.at + 1, line.length - 1 });
	symbol.name = line.at;
	symbol.length = (uint16_t)line.length;
	const char *bracket = line.length && line.at[line.length - 1] == ']'
				      ? memrchr(line.at, '[', line.length)
				      : NULL;
	if (bracket) {
		struct pm_text name = { line.at, (size_t)(bracket - line.at) };
		symbol.length = (uint16_t)pm_trim(name).length;
		symbol.module = (uint16_t)(bracket + 1 - line.at);
		symbol.module_length = (uint16_t)(line.length - 1 - symbol.module);
	}
	if (type != 't' && type != 'w' && !pm_text_is(line, "_etext") && !pm_text_is(line, "_text"))
		return;
	if (bracket) {
		pm_push(&kallsyms->modules, symbol);
		return;
	}
	__auto_type kernel = &kallsyms->kernel;
	kallsyms->unsorted |=
		kernel->count && symbol.address < kernel->at[kernel->count - 1].address;
	pm_push(kernel, symbol);
}

struct pm_kallsyms *pm_kallsyms_parse(struct pm_text text)
{
	struct pm_kallsyms *kallsyms = PM_NEW(struct pm_kallsyms, 1);
	if (!kallsyms)
		return NULL;
	kallsyms->fd = -1;
	for (struct pm_text line; pm_take_line(&text, &line);)
		read_line(kallsyms, line);
	read_line(kallsyms, text);
	return kallsyms;
}

// Called with the lock held. Returns false at the end.
static bool read_piece(struct pm_kallsyms *kallsyms)
{
	struct pm_text rest = kallsyms->unfinished_line;
	char *piece = kallsyms->fd < 0 || rest.length > PIECE_SIZE / 2
			      ? NULL
			      : pm_arena_alloc(&kallsyms->text, PIECE_SIZE);
	if (!piece)
		return false;
	memcpy(piece, rest.at, rest.length);
	size_t room = PIECE_SIZE - rest.length;
	ssize_t got = pm_read_fully(kallsyms->fd, piece + rest.length, room, PM_HERE);
	rest = (struct pm_text){ piece, rest.length + (size_t)PM_MAX(got, 0) };
	for (struct pm_text line; pm_take_line(&rest, &line);)
		read_line(kallsyms, line);
	kallsyms->unfinished_line = rest;
	if (got != (ssize_t)room) {
		read_line(kallsyms, rest);
		close(pm_take_fd(&kallsyms->fd));
	}
	return true;
}

void pm_kallsyms_read_ahead(struct pm_kallsyms *kallsyms)
{
	pthread_mutex_lock(&kallsyms->lock);
	while (!kallsyms->wanted && read_piece(kallsyms))
		;
	pthread_mutex_unlock(&kallsyms->lock);
}

void pm_kallsyms_stop(struct pm_kallsyms *kallsyms)
{
	kallsyms->wanted = true;
}

static void lock(struct pm_kallsyms *kallsyms)
{
	pm_kallsyms_stop(kallsyms);
	pthread_mutex_lock(&kallsyms->lock);
}

// The kernel's own symbols come first, in order of address.
static void read_past(struct pm_kallsyms *kallsyms, uint64_t address)
{
	__auto_type kernel = &kallsyms->kernel;
	while ((kallsyms->unsorted || !kernel->count ||
		kernel->at[kernel->count - 1].address <= address) &&
	       read_piece(kallsyms))
		;
}

static struct pm_text name_of(const struct symbol *symbol)
{
	return (struct pm_text){ symbol->name, symbol->length };
}

static bool in_module(const struct symbol *symbol, const char *module)
{
	return pm_text_is((struct pm_text){ symbol->name + symbol->module, symbol->module_length },
			  module);
}

bool pm_kallsyms_is_empty(struct pm_kallsyms *kallsyms)
{
	lock(kallsyms);
	read_past(kallsyms, 0);
	bool empty = !kallsyms->kernel.count;
	pthread_mutex_unlock(&kallsyms->lock);
	return empty;
}

uint64_t pm_kallsyms_address(struct pm_kallsyms *kallsyms, const char *symbol)
{
	lock(kallsyms);
	size_t i = 0;
	do {
		while (i < kallsyms->kernel.count &&
		       !pm_text_is(name_of(&kallsyms->kernel.at[i]), symbol))
			i++;
	} while (i == kallsyms->kernel.count && read_piece(kallsyms));
	uint64_t address = i < kallsyms->kernel.count ? kallsyms->kernel.at[i].address : 0;
	pthread_mutex_unlock(&kallsyms->lock);
	return address;
}

uint64_t pm_kallsyms_module_start(struct pm_kallsyms *kallsyms, const char *module)
{
	lock(kallsyms);
	read_past(kallsyms, UINT64_MAX);
	uint64_t start = 0;
	PM_EACH(symbol, &kallsyms->modules)
		if ((!start || symbol->address < start) && in_module(symbol, module))
			start = symbol->address;
	pthread_mutex_unlock(&kallsyms->lock);
	return start;
}

// Markers such as _stext and __sched_text_start share their address with a function.
static bool is_marker(struct pm_text name)
{
	return pm_take_prefix(&name, "_") && memmem(name.at, name.length, "text", strlen("text"));
}

static void offer(const struct symbol *symbol, uint64_t limit, struct pm_matcher *matcher,
		  size_t position)
{
	struct pm_text name = name_of(symbol);
	// An interrupt at a function's first instruction looks like a return into the padding
	// before.
	pm_take_prefix(&name, "__pfx_");
	uint64_t rank = pm_alias_rank(name, symbol->global) | (uint64_t)!is_marker(name) << 32;
	bool ends_text = pm_text_is(name, "_etext") || pm_text_is(name, "_einittext");
	pm_matcher_mark(
		matcher, position,
		(struct pm_candidate){ name, rank, symbol->address, ends_text ? 0 : limit });
}

void pm_kallsyms_offer(struct pm_kallsyms *kallsyms, const char *module, uint64_t end,
		       struct pm_matcher *matcher)
{
	if (!matcher->count)
		return;
	lock(kallsyms);
	read_past(kallsyms, *module ? UINT64_MAX : matcher->addresses[matcher->count - 1]);
	__auto_type symbols = *module ? &kallsyms->modules : &kallsyms->kernel;
	// Going down a sorted list, only the first symbols below each address matter.
	uint64_t nearest = 0, floor = UINT64_MAX;
	for (size_t i = symbols->count; i--;) {
		const struct symbol *symbol = &symbols->at[i];
		if ((symbol->address > floor && symbol->address < nearest) ||
		    !in_module(symbol, module))
			continue;
		size_t position = pm_matcher_position(matcher, symbol->address);
		offer(symbol, nearest ? UINT64_MAX : end, matcher, position);
		nearest = symbol->address;
		floor = position ? matcher->addresses[position - 1] : 0;
	}
	pthread_mutex_unlock(&kallsyms->lock);
}
