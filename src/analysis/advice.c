// Picks the largest loss that something can be done about, and says what.
#include "analysis/trust.h"

#define LARGEST_DUMP 65528
// Smaller losses do not change what a profile shows.
#define NOTABLE_PERCENT 1

struct choice {
	struct pm_profile *profile;
	uint64_t all, samples;
	const char *text;
};

PM_PRINTF(3) static void consider(struct choice *choice, uint64_t samples, const char *format, ...)
{
	if (samples <= choice->samples || samples < choice->all * NOTABLE_PERCENT / 100)
		return;
	va_list arguments;
	va_start(arguments, format);
	PM_AUTO_FREE char *text = pm_vsprintf(format, arguments);
	va_end(arguments);
	choice->samples = samples;
	choice->text = pm_intern(&choice->profile->strings, text);
}

static void consider_object(struct choice *choice, uint64_t samples, const struct pm_object *object)
{
	const struct pm_image *image = (const struct pm_image *)object;
	const char *name = pm_base_name(object->path);
	if (pm_image_in_kernel(image))
		consider(
			choice, samples,
			"on the recorded machine run `sudo cat /proc/kallsyms >kallsyms`, then add "
			"--kallsyms kallsyms");
	else if (pm_image_is_generated(image))
		consider(
			choice, samples,
			"have the runtime name its code (`node --perf-basic-prof`, `java "
			"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit`), or put %s in a --symbol-dir",
			name);
	else if (image->key.kind == PM_IMAGE_VDSO)
		consider(
			choice, samples,
			"on the recorded machine run `perf archive`, and unpack its result in ~/.debug here");
	else if (object->status == PM_OBJECT_NO_SYMBOLS)
		consider(
			choice, samples,
			"install the debug symbols of %s, set DEBUGINFOD_URLS, or add --symbol-dir DIR "
			"with an unstripped copy",
			name);
	else
		consider(choice, samples,
			 "add --symbol-dir DIR, with the recorded build of %s in DIR", name);
}

static void consider_short_dumps(struct choice *choice, uint64_t samples, bool stitched)
{
	const struct pm_profile *profile = choice->profile;
	const char *stitch = stitched ? "" : ", or add --stitch";
	if (profile->events.at[pm_profile_main_event(profile)].stack_dump_size < LARGEST_DUMP)
		consider(choice, samples, "record with `perf record --call-graph dwarf,%d`%s",
			 LARGEST_DUMP, stitch);
	else
		consider(choice, samples,
			 "build with -fno-omit-frame-pointer and record with `perf record -g`%s",
			 stitch);
}

static void consider_stop(struct choice *choice, const struct pm_stop *stop, bool stitched)
{
	uint64_t samples = (uint64_t)stop->samples;
	switch (stop->reason) {
	case PM_STOP_DUMP_TOO_SHORT:
		consider_short_dumps(choice, samples, stitched);
		break;
	case PM_STOP_BINARY_MISSING:
	case PM_STOP_BINARY_MISMATCH:
		if (stop->object)
			consider_object(choice, samples, stop->object);
		break;
	case PM_STOP_NO_UNWIND_DATA:
		if (stop->object && pm_image_is_generated((const struct pm_image *)stop->object))
			consider(
				choice, samples,
				"have the runtime keep frame pointers, as `java -XX:+PreserveFramePointer` does");
		else if (stop->object)
			consider(choice, samples, "build %s with -fasynchronous-unwind-tables",
				 pm_base_name(stop->object->path));
		break;
	case PM_STOP_DEPTH_LIMIT:
		consider(choice, samples,
			 "run `sudo sysctl kernel.perf_event_max_stack=1024`, then record again");
		break;
	case PM_STOP_NO_DUMP:
		if (samples < choice->all * PM_USUAL_NO_DUMP_PERCENT / 100)
			break;
		__attribute__((fallthrough));
	case PM_STOP_OTHER_STACK: // frame pointers lead from one stack to the next
	case PM_STOP_UNKNOWN_CPU:
		consider(choice, samples,
			 "build with -fno-omit-frame-pointer and record with `perf record -g`");
		break;
	default:
		break;
	}
}

static void consider_gaps(struct choice *choice, const struct pm_assessment *assessment)
{
	PM_EACH(gap, &assessment->gaps)
		consider_object(choice, (uint64_t)gap->samples, gap->object);
}

const char *pm_advise(struct pm_profile *profile, const struct pm_assessment *assessment,
		      bool stitched)
{
	struct choice choice = { .profile = profile,
				 .all = (uint64_t)assessment->trust.samples,
				 .text = pm_empty };
	// All other remedies are perf's options.
	if (profile->from_other_recorder) {
		consider_gaps(&choice, assessment);
		return choice.text;
	}
	consider(&choice, profile->summary.lost,
		 "record with a larger buffer, `perf record -m 64M`, or a lower -F");
	consider(&choice, profile->summary.throttled,
		 "record at a lower rate, such as `perf record -F 999`");
	PM_EACH(stop, &assessment->stops)
		consider_stop(&choice, stop, stitched);
	consider_gaps(&choice, assessment);
	consider(
		&choice, (uint64_t)assessment->trust.suspect,
		"record with `perf record --call-graph dwarf`, as some code keeps no frame pointer");
	return choice.text;
}
