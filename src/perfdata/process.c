#include "perfdata/process.h"

// The first CPU idles under start-up code, which lies past the kernel's data.
#define KERNEL_DATA_ROOM (64 * PM_MIB)
#define HUGE_PAGE_SIZE (2 * PM_MIB)

static struct pm_space_version current(const struct pm_process *process)
{
	if (!process || !process->versions.count)
		return (struct pm_space_version){ 0 };
	return process->versions.at[process->versions.count - 1];
}

static void set_version(struct pm_process *process, struct pm_space_version version)
{
	if (process->versions.count && current(process).since == version.since)
		process->versions.count--;
	pm_push(&process->versions, version);
}

void pm_process_fork(struct pm_process *child, const struct pm_process *parent, uint64_t moment,
		     uint64_t born)
{
	set_version(child,
		    (struct pm_space_version){ .since = moment, .space = current(parent).space });
	child->now = (struct pm_incarnation){ .born = born,
					      .program = parent ? parent->now.program : NULL };
}

void pm_process_exec(struct pm_process *process, uint64_t moment, uint64_t born)
{
	set_version(process, (struct pm_space_version){ .since = moment,
							.before_exec = current(process).space });
	process->now = (struct pm_incarnation){ .born = born };
}

// With no image this leaves a hole.
static void place(struct pm_process *process, const struct pm_mapper *mapper,
		  const struct pm_change *change, struct pm_image *image, uint64_t offset)
{
	if (image && change->start < change->end)
		pm_image_note_mapping(image, change->start, change->end, offset);
	struct pm_piece piece = { change->start, change->end, change->start - offset, image, 0, 0 };
	struct pm_space_version version = current(process);
	pm_space space = pm_space_map(mapper->spaces, version.space, piece);
	if (space != version.space)
		set_version(process, (struct pm_space_version){ change->moment, space,
								version.before_exec });
}

static struct pm_image *generated_image(struct pm_process *process, const struct pm_mapper *mapper)
{
	if (process->now.generated)
		return process->now.generated;
	struct pm_image *image = pm_generated_image(mapper->files, process->key, process->now.born);
	if (process->last_generated && process->last_generated != image)
		process->last_generated->has_successor = true;
	return process->last_generated = process->now.generated = image;
}

// A program that wants its text on huge pages copies it to anonymous memory in the same place. A
// program is never unmapped; a library may have been, so there the alignment has to say so too.
static bool is_copy_of_text(const struct pm_process *process, const struct pm_mapper *mapper,
			    const struct pm_change *change)
{
	const struct pm_piece *piece =
		pm_space_find(mapper->spaces, current(process).space, change->start);
	if (!piece || piece->image->key.kind != PM_IMAGE_FILE)
		return false;
	return piece->image == process->now.program ||
	       (change->end <= piece->end && (change->start | change->end) % HUGE_PAGE_SIZE == 0);
}

// If that was before the recording, the copy shows as anonymous code that fills a gap in the file.
static void mend_copy_of_text(struct pm_process *process, const struct pm_mapper *mapper,
			      const struct pm_change *change)
{
	struct pm_incarnation *now = &process->now;
	struct pm_change copy = { .moment = change->moment,
				  .start = now->anonymous_start,
				  .end = now->anonymous_end };
	uint64_t bias = change->start - change->offset;
	bool continues_file = now->last_file == change->file && now->last_file_end == copy.start &&
			      now->last_file_bias == bias;
	if (!change->moment && copy.end == change->start && copy.start < copy.end &&
	    (continues_file || copy.start == bias))
		place(process, mapper, &copy,
		      pm_file_image(mapper->files, change->file, process->key, change->end, 0),
		      copy.start - bias);
	now->last_file = change->file;
	now->last_file_end = change->end;
	now->last_file_bias = bias;
}

static void map_anonymous(struct pm_process *process, const struct pm_mapper *mapper,
			  const struct pm_change *change)
{
	if (is_copy_of_text(process, mapper, change))
		return;
	if (change->kind == PM_CHANGE_CODE_MAP) {
		if (process->now.anonymous_end != change->start)
			process->now.anonymous_start = change->start;
		process->now.anonymous_end = change->end;
		place(process, mapper, change, generated_image(process, mapper), change->start);
		return;
	}
	// Runtimes make their code writable and executable by turns.
	const struct pm_piece *piece =
		pm_space_find(mapper->spaces, current(process).space, change->start);
	if (!piece || piece->image->key.kind != PM_IMAGE_JIT)
		place(process, mapper, change, NULL, 0);
}

void pm_process_map(struct pm_process *process, const struct pm_mapper *mapper,
		    const struct pm_change *change)
{
	if (mapper->files->mapped.at[change->file].anonymous) {
		map_anonymous(process, mapper, change);
		return;
	}
	mend_copy_of_text(process, mapper, change);
	struct pm_image *image =
		change->kind == PM_CHANGE_CODE_MAP
			? pm_file_image(mapper->files, change->file, process->key, change->end,
					mapper->timed ? change->moment : 0)
			: NULL;
	enum pm_image_kind kind = image ? image->key.kind : PM_IMAGE_UNKNOWN;
	if (kind == PM_IMAGE_JITDUMP) {
		// It is mapped only so that the recording names it.
		if (generated_image(process, mapper))
			process->now.generated->jitdump = image;
		pm_image_note_mapping(image, 0, UINT32_MAX, 0);
		return;
	}
	if (kind == PM_IMAGE_FILE && !process->now.program && image->key.path[0] == '/' &&
	    !strstr(pm_base_name(image->key.path), ".so")) {
		process->now.program = image;
		image->is_program = true;
	}
	place(process, mapper, change, image, kind == PM_IMAGE_VDSO ? 0 : change->offset);
}

void pm_kernel_map(struct pm_process *kernel, const struct pm_mapper *mapper,
		   const struct pm_change *change)
{
	struct pm_change map = *change;
	struct pm_image *image = NULL;
	if (change->kind == PM_CHANGE_KSYMBOL)
		image = pm_ksymbol_image(mapper->files, change->file, change->start);
	else if (change->kind == PM_CHANGE_KERNEL_MAP)
		image = pm_kernel_image(mapper->files, change->file, change->start, change->offset);
	if (image && image->key.kind == PM_IMAGE_KERNEL) {
		// Old perf gave a start in user space, and one that may not see addresses gives
		// none.
		if (map.start < map.offset && map.offset < map.end)
			map.start = map.offset;
		if (!map.end)
			map.end = UINT64_MAX;
		image->text_end = map.end;
		map.end += PM_MIN(KERNEL_DATA_ROOM, UINT64_MAX - map.end);
	}
	place(kernel, mapper, &map, image, map.start);
}
