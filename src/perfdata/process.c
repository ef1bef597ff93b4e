#include "perfdata/process.h"

// The first CPU idles under start-up code, which lies past the kernel's data.
#define KERNEL_DATA_ROOM (64 * PM_MIB)
#define LOWEST_KERNEL 0x40000000 // with the smallest user space of a 32-bit CPU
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
		    (struct pm_space_version){ .since = moment,
					       .space = current(parent).space,
					       .run_start = moment,
					       .main_mapping = current(parent).main_mapping });
	child->now = (struct pm_incarnation){ .born = born,
					      .program = parent ? parent->now.program : NULL,
					      .mappings.main = current(parent).main_mapping };
}

void pm_process_exec(struct pm_process *process, uint64_t moment, uint64_t born)
{
	set_version(process, (struct pm_space_version){ .since = moment,
							.before_exec = current(process).space,
							.run_start = moment });
	process->now = (struct pm_incarnation){ .born = born };
}

void pm_process_restart(struct pm_process *process, uint64_t moment)
{
	struct pm_space_version version = current(process);
	version.since = version.run_start = moment;
	version.main_mapping = 0;
	set_version(process, version);
	process->now.mappings = (struct pm_mapping_state){ 0 };
}

// With no image this leaves a hole.
static struct pm_piece piece_for(const struct pm_change *change, struct pm_image *image,
				 uint64_t offset)
{
	if (image && change->start < change->end)
		pm_image_note_mapping(image, change->start, change->end, offset);
	return (struct pm_piece){ .start = change->start,
				  .end = change->end,
				  .bias = change->start - offset,
				  .image = image };
}

static void place_piece(struct pm_process *process, const struct pm_mapper *mapper,
			const struct pm_change *change, struct pm_piece piece)
{
	if (piece.image && piece.start < piece.end &&
	    mapper->files->profile->layout != PM_BY_OBJECT)
		pm_record_mapping(&process->now.mappings, mapper->files, change, &piece);
	struct pm_space_version version = current(process);
	pm_space space = pm_space_map(mapper->spaces, version.space, piece);
	if (space == version.space)
		return;
	version.since = change->moment;
	version.space = space;
	version.main_mapping = process->now.mappings.main;
	set_version(process, version);
}

static void place(struct pm_process *process, const struct pm_mapper *mapper,
		  const struct pm_change *change, struct pm_image *image, uint64_t offset)
{
	place_piece(process, mapper, change, piece_for(change, image, offset));
}

static struct pm_image *data_image(const struct pm_mapper *mapper, const struct pm_change *change)
{
	return mapper->files->keeps_data ? pm_data_image(mapper->files, change->file) : NULL;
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
	uint64_t bias = change->start - change->offset;
	struct pm_change copy = *change;
	copy.start = now->anonymous_start;
	copy.end = now->anonymous_end;
	copy.offset = copy.start - bias;
	bool continues_file = now->last_file == change->file && now->last_file_end == copy.start &&
			      now->last_file_bias == bias;
	if (!change->moment && copy.end == change->start && copy.start < copy.end &&
	    (continues_file || copy.start == bias)) {
		const struct pm_piece *before =
			pm_space_find(mapper->spaces, current(process).space, copy.start - 1);
		now->mappings.last = before ? (uint32_t)before->mapping : 0;
		now->mappings.last_access = change->access;
		place(process, mapper, &copy,
		      pm_file_image(mapper->files, change->file, process->key, change->end, 0),
		      copy.offset);
	}
	now->last_file = change->file;
	now->last_file_end = change->end;
	now->last_file_bias = bias;
}

static void map_anonymous(struct pm_process *process, const struct pm_mapper *mapper,
			  const struct pm_change *change)
{
	if (mapper->files->profile->layout != PM_AS_CONVERTER &&
	    is_copy_of_text(process, mapper, change))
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
		place(process, mapper, change, data_image(mapper, change), change->start);
}

void pm_process_map(struct pm_process *process, const struct pm_mapper *mapper,
		    const struct pm_change *change)
{
	process->has_mapped = true;
	if (mapper->files->mapped.at[change->file].anonymous) {
		map_anonymous(process, mapper, change);
		return;
	}
	mend_copy_of_text(process, mapper, change);
	struct pm_image *image =
		change->kind == PM_CHANGE_CODE_MAP
			? pm_file_image(mapper->files, change->file, process->key, change->end,
					mapper->timed ? change->moment : 0)
			: data_image(mapper, change);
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
	uint64_t shift = 0; // from where the image has the kernel to where this boot has it
	if (change->kind == PM_CHANGE_KSYMBOL)
		image = pm_ksymbol_image(mapper->files, change->file, change->start);
	else if (change->kind == PM_CHANGE_KERNEL_MAP)
		image = pm_kernel_image(mapper->files, change->file, change->start, change->offset);
	if (image && image->key.kind == PM_IMAGE_KERNEL) {
		// Old perf gave a start in user space, and one that may not see addresses gives
		// none.
		if (map.start < map.offset && map.offset < map.end && map.offset >= LOWEST_KERNEL)
			map.start = map.offset;
		if (!map.end)
			map.end = UINT64_MAX;
		shift = change->offset - image->key.anchor;
		// Another input's workers may be reading it.
		if (image->text_end != map.end - shift)
			image->text_end = map.end - shift;
		if (mapper->files->profile->layout == PM_BY_OBJECT)
			map.end += PM_MIN(KERNEL_DATA_ROOM, UINT64_MAX - map.end);
	}
	place_piece(kernel, mapper, change, piece_for(&map, image, map.start - shift));
}
