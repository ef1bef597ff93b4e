// Writes the parts of quipper's PerfDataProto as the records of a perf pipe.
#ifndef PM_IMPORT_QUIPPER_RECORDS_H
#define PM_IMPORT_QUIPPER_RECORDS_H

#include "base/protobuf_reader.h"
#include "perfdata/record.h"

struct pm_transcoder {
	struct pm_buffer out;
	uint64_t sample_type; // one for all events: the fields that any sample has
	bool lacks_counters;  // in some sample
	bool damaged;
};

// Every event goes through here before anything is written.
void pm_quipper_survey(struct pm_transcoder *transcoder, struct pm_cursor event);

typedef void pm_quipper_writer(struct pm_transcoder *transcoder, struct pm_cursor message);
pm_quipper_writer pm_quipper_put_event;

// Returns where the record starts, for pm_record_end().
size_t pm_record_begin(struct pm_transcoder *transcoder, uint32_t type, uint64_t misc);
void pm_record_end(struct pm_transcoder *transcoder, size_t start);
struct pm_flat_message *pm_quipper_flatten(struct pm_transcoder *transcoder, struct pm_cursor c,
					   struct pm_flat_message *message);
// The string in a field or, if it was stripped, the MD5 prefix in the next one. It is padded.
void pm_quipper_put_name(struct pm_transcoder *transcoder, const struct pm_flat_message *message,
			 unsigned field);

static inline void pm_record_put(struct pm_transcoder *transcoder, uint64_t word)
{
	pm_append(&transcoder->out, &word, sizeof word);
}

static inline void pm_record_put_halves(struct pm_transcoder *transcoder, uint64_t first,
					uint64_t second)
{
	uint32_t halves[] = { (uint32_t)first, (uint32_t)second };
	pm_append(&transcoder->out, halves, sizeof halves);
}

#endif
