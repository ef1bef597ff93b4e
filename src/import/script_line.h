// The syntax of perf script's lines. Nothing says which fields were asked for, so each is known by
// its shape, and a plain number by the width that perf pads it to.
//
//	comm  pid/tid [cpu] time:  period event:  arguments  address symbol+0x1f (object)
#ifndef PM_IMPORT_SCRIPT_LINE_H
#define PM_IMPORT_SCRIPT_LINE_H

#include "base/text.h"

// A sample's first line. Texts are empty and ids -1 where it lacks the field.
struct pm_script_head {
	struct pm_text comm, event;
	struct pm_text frame; // of a sample without a call chain
	int32_t pid, tid, cpu;
	uint64_t time, period;
	bool has_time, has_period;
	bool certain;	// it cannot be a frame or a source line
	bool side_band; // it shows another record than a sample
};

// A frame's line, or with -F +srcline its two.
struct pm_script_frame {
	uint64_t address;
	struct pm_text symbol, object, file;
	uint32_t line;
	bool inlined;
};

// Any line is a head, if only one with a thread's name.
struct pm_script_head pm_parse_script_head(struct pm_text line);
// Takes one frame's lines, or returns false and takes nothing.
bool pm_take_script_frame(struct pm_text *text, struct pm_script_frame *frame);
// Takes "12.345" as a number of billionths.
bool pm_take_seconds(struct pm_text *text, uint64_t *nanoseconds);

static inline bool pm_is_script_comment(struct pm_text line)
{
	return pm_take_prefix(&line, "#") && (!line.length || pm_is_blank(*line.at));
}

#endif
