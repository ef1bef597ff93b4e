#include "perfdata/mappings.h"

#include <sys/mman.h>

uint32_t pm_add_mapping(struct pm_profile *profile, struct pm_mapping mapping)
{
	return pm_push(&profile->mappings, mapping) ? (uint32_t)profile->mappings.count : 0;
}

const char *pm_build_id_string(struct pm_profile *profile, const struct pm_build_id *id)
{
	char text[PM_BUILD_ID_TEXT_SIZE];
	return pm_intern(&profile->strings, pm_build_id_text(id, text));
}

// NULL stands for the image's.
static const char *build_id_of(const struct pm_files *files, const struct pm_file_key *key)
{
	const struct pm_listed_id *listed = pm_table_find(&files->metadata->build_ids, key->path);
	if (!key->build_id.size && !listed)
		return NULL;
	return pm_build_id_string(files->profile,
				  key->build_id.size ? &key->build_id : &listed->id);
}

static bool may_be_program(const char *name)
{
	return !pm_ends_with(name, ".so") && !strstr(name, ".so.") &&
	       !pm_ends_with(name, ".so (deleted)") && !pm_ends_with(name, ".ko") &&
	       !pm_ends_with(name, "/classes.jsa") && !pm_starts_with(name, "//") &&
	       !pm_starts_with(name, "/memfd:") && !pm_starts_with(name, "[anon:") &&
	       !(*name == '[' && pm_ends_with(name, "]")) && !pm_is_kernel_path(name);
}

// Where x86 programs lie unless they are position-independent.
static bool is_usual_start(uint64_t start)
{
	return start == 0x400000 || start == 0x8048000;
}

static bool has_like_access(uint8_t a, uint8_t b)
{
	uint8_t ignored = a & PROT_EXEC ? PM_ACCESS_SHARED : PROT_WRITE;
	return !((a ^ b) & ~ignored);
}

// The kernel splits a mapping whenever a part of it changes its protection or its pages.
static bool continues(const struct pm_mapping *last, uint8_t last_access,
		      const struct pm_mapped_file *file, const struct pm_change *change,
		      const struct pm_image *image)
{
	if (last->limit != change->start || pm_starts_with(last->name, "/dev/") ||
	    !has_like_access(last_access, change->access))
		return false;
	if (last->image == image)
		return last->offset + (last->limit - last->start) == change->offset;
	// A file's data is followed by its zeroed variables.
	return strcmp(file->key.path, "//anon") == 0 && image->key.kind == PM_IMAGE_DATA &&
	       last->image->key.kind == PM_IMAGE_DATA;
}

// Old perf let the kernel's map start in user space.
static uint64_t shown_start(const struct pm_change *change)
{
	const uint64_t half = (uint64_t)1 << 63;
	return change->start <= half && change->offset > half && change->end > half
		       ? change->offset & ~(uint64_t)0xfff
		       : change->start;
}

void pm_record_mapping(struct pm_mapping_state *state, const struct pm_files *files,
		       const struct pm_change *change, struct pm_piece *piece)
{
	struct pm_profile *profile = files->profile;
	const struct pm_mapped_file *file = &files->mapped.at[change->file];
	struct pm_mapping *last = state->last ? &profile->mappings.at[state->last - 1] : NULL;
	if (last && !files->metadata->source->processed &&
	    continues(last, state->last_access, file, change, piece->image)) {
		last->limit = change->end;
		piece->image = last->image;
		piece->bias = last->bias;
		piece->mapping = state->last;
		return;
	}
	const char *name =
		pm_intern_text(&profile->strings, file->key.path, pm_string_length(file->key.path));
	piece->mapping = state->last =
		pm_add_mapping(profile, (struct pm_mapping){
						.image = piece->image,
						.name = name,
						.build_id = build_id_of(files, &file->key),
						.start = shown_start(change),
						.limit = change->end,
						.offset = change->offset,
						.bias = piece->bias,
					});
	state->last_access = change->access;
	bool is_main = change->kind == PM_CHANGE_KERNEL_MAP && change->pid <= 0
			       ? pm_is_kernel_path(name)
			       : change->kind != PM_CHANGE_KSYMBOL &&
					 (is_usual_start(change->start) ||
					  (!state->main && may_be_program(name)));
	if (is_main)
		state->main = state->last;
}
