// Decompresses gzip, zstd or xz as a stream. Concatenated members are one content.
#ifndef PM_BASE_DECODER_H
#define PM_BASE_DECODER_H

#include "base/cursor.h"

struct pm_decoder;

enum pm_decoded {
	PM_DECODED_PART,
	PM_DECODED_WHOLE, // a member has ended here, so the input may too
	PM_DECODED_INVALID,
	PM_DECODED_TOO_WIDE, // its window would take more memory than any compressor's
};

// For an input with this start. NULL if it is not compressed, or if memory ran out.
struct pm_decoder *pm_decoder_create(struct pm_cursor start);
void pm_decoder_destroy(struct pm_decoder *decoder);
// Takes from in, and appends to out up to its capacity.
enum pm_decoded pm_decode(struct pm_decoder *decoder, struct pm_cursor *in, struct pm_buffer *out);

#endif
