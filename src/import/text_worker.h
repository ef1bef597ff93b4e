// What a worker does alike for both kinds of text: it turns names into threads and sites.
#ifndef PM_IMPORT_TEXT_WORKER_H
#define PM_IMPORT_TEXT_WORKER_H

#include "import/memo.h"
#include "import/pieces.h"

struct pm_text_worker {
	struct pm_pieces *pieces;
	struct pm_reading *reading;
	struct pm_strings *strings;
	struct pm_tally *tally;
	struct pm_buffer buffer;
	struct pm_memo frames;		 // values are sites
	struct pm_memo paths;		 // values are images
	struct pm_memo comms;		 // values are places in names
	PM_VECTOR(const char *) names;	 // of threads
	PM_VECTOR(struct pm_line) lines; // of the location being put together, innermost first
	PM_VECTOR(uint32_t) sites;	 // of the stack being put together
};

// For the calling worker.
struct pm_text_worker pm_text_worker(struct pm_pieces *pieces);
void pm_text_worker_deinit(struct pm_text_worker *worker);

// A thread's name, interned.
const char *pm_text_comm(struct pm_text_worker *worker, struct pm_text comm);
// The id of an image. Ids follow the order of the text.
uint32_t pm_text_add_image(struct pm_reading *reading, struct pm_text path,
			   enum pm_image_kind kind);
// The same for a worker, which remembers it.
uint32_t pm_text_image(struct pm_text_worker *worker, struct pm_text path, enum pm_image_kind kind);
// A name in brackets only stands in for a function.
struct pm_line pm_text_line(const char *name);
// Makes a site of the worker's lines. Without any, that is PM_UNKNOWN_SITE.
uint32_t pm_text_site(struct pm_text_worker *worker, uint32_t image, uint64_t address);

// Lets the images of text, which has no mappings, span their sites. Call it after all inputs.
void pm_text_span_images(struct pm_reading *reading);
// Refuses the selection options that need a number which the text lacks.
struct pm_error *pm_text_check_ids(const struct pm_reading *reading, bool has_pid, bool has_tid);

#endif
