// The trust report.
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>

// Smaller losses show only in the first line's figures, and in info --json.
#define NOTABLE_PERCENT 1.0
#define MAX_LINES_OF_A_KIND 3

static int64_t less_stackless(const struct pm_trust *trust, int64_t samples)
{
	return (int64_t)((uint64_t)samples - (uint64_t)trust->stackless); // damaged counts may wrap
}

static void print_stacks(FILE *to, const struct pm_trust *trust)
{
	if (trust->stackless && trust->stackless == trust->samples)
		fputs(", recorded without stacks", to);
	else if (trust->samples)
		fprintf(to, ", %.1f%% of stacks complete%s",
			percent(less_stackless(trust, trust->complete),
				less_stackless(trust, trust->samples)),
			trust->unverified != trust->stackless ? " as far as can be told" : "");
	if (trust->stitched)
		fprintf(to, ", %.1f%% stitched", percent(trust->stitched, trust->samples));
}

static void print_headline(FILE *to, const char *prefix, const struct pm_profile *profile,
			   const struct pm_trust *trust)
{
	const struct pm_summary *summary = pm_profile_summary(profile);
	fputs(prefix, to);
	if (summary->inputs + summary->skipped > 1)
		fprintf(to, "%" PRIu64 " input%s, ", summary->inputs, plural(summary->inputs));
	if (summary->skipped)
		fprintf(to, "%" PRIu64 " skipped, ", summary->skipped);
	fprintf(to, "%" PRId64 " sample%s, %" PRIu64 " lost", trust->samples,
		plural((uint64_t)trust->samples), summary->lost);
	if (summary->throttled)
		fprintf(to, ", throttled %" PRIu64 " time%s", summary->throttled,
			plural(summary->throttled));
	if (!trust->callers_skipped)
		print_stacks(to, trust);
}

static void print_stops(FILE *to, const char *prefix, const struct pm_trust *trust)
{
	const struct pm_stop *stop;
	for (size_t i = 0; i < MAX_LINES_OF_A_KIND && (stop = pm_trust_stop(trust, i)); i++) {
		double share = percent(stop->samples, trust->samples);
		if (share >=
		    (stop->reason == PM_STOP_NO_DUMP ? PM_USUAL_NO_DUMP_PERCENT : NOTABLE_PERCENT))
			put_line(to, "%s%.1f%% of stacks stop %s%s", prefix, share,
				 pm_stop_reason_text(stop->reason),
				 stop->object ? stop->object->path : "");
	}
	if (percent(trust->suspect, trust->samples) >= NOTABLE_PERCENT)
		put_line(
			to,
			"%s%.1f%% of stacks stray outside all known code, as they do without frame pointers",
			prefix, percent(trust->suspect, trust->samples));
}

// Many programs generate a little code, if only for a regular expression, and write no map.
static bool is_lost_binary(const struct pm_object *object)
{
	return object->status != PM_OBJECT_NO_SYMBOLS &&
	       strncmp(object->path, "/tmp/perf-", strlen("/tmp/perf-")) != 0;
}

static void print_gaps(FILE *to, const char *prefix, const struct pm_trust *trust)
{
	static const char *const states[] = {
		[PM_OBJECT_NO_SYMBOLS] = "is stripped",
		[PM_OBJECT_MISSING] = "is missing",
		[PM_OBJECT_MISMATCH] = "is a mismatch, not the file that was recorded",
	};
	size_t notable = 0;
	const struct pm_gap *gap;
	for (size_t i = 0; (gap = pm_trust_gap(trust, i)); i++) {
		double share = percent(gap->samples, trust->samples);
		if ((share < NOTABLE_PERCENT && !is_lost_binary(gap->object)) ||
		    notable++ >= MAX_LINES_OF_A_KIND)
			continue;
		if (share < 0 || share > 100) // a difference of two profiles has no shares
			put_line(to, "%s%s %s", prefix, gap->object->path,
				 states[gap->object->status]);
		else
			put_line(to, "%s%s %s: %.1f%% of samples lack its names", prefix,
				 gap->object->path, states[gap->object->status], share);
	}
	if (notable > MAX_LINES_OF_A_KIND)
		put_line(to, "%s%zu objects in all lack names; perfmill info lists them", prefix,
			 notable);
}

void print_trust(FILE *to, const char *prefix, const struct pm_profile *profile,
		 enum pm_trust_scope scope, const char *written)
{
	const struct pm_trust *trust = pm_profile_trust(profile, scope);
	print_headline(to, prefix, profile, trust);
	put_line(to, "%s%s", written ? "; wrote " : "", written ?: "");
	print_stops(to, prefix, trust);
	print_gaps(to, prefix, trust);
	if (*trust->advice)
		put_line(to, "%sto mend the largest loss, %s", prefix, trust->advice);
}

static void print_other_events(const struct pm_profile *profile)
{
	size_t main_event = pm_profile_main_event(profile), others = 0;
	const struct pm_event *event;
	for (size_t i = 0; (event = pm_profile_event(profile, i)); i++) {
		if (!event->samples || i == main_event)
			continue;
		if (!others++) {
			fputs("perfmill: this is ", stderr);
			put_text(stderr, pm_profile_event(profile, main_event)->name);
		}
		fputs(others > 1 ? ", " : "; --event can choose ", stderr);
		put_text(stderr, event->name);
	}
	if (others)
		putc('\n', stderr);
}

void report_profile(const struct request *request, const struct pm_profile *profile,
		    bool shows_one_event, const char *written)
{
	(void)fflush(stdout); // main() reports a failure
	const char *warning;
	for (size_t i = 0; (warning = pm_profile_warning(profile, i)); i++)
		put_line(stderr, "perfmill: warning: %s", warning);
	if (request->quiet)
		return;
	if (shows_one_event)
		print_other_events(profile);
	print_trust(stderr, "perfmill: ", profile,
		    shows_one_event ? PM_TRUST_MAIN_EVENT : PM_TRUST_ALL_EVENTS, written);
}
