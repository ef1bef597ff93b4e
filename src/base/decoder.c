#include "base/decoder.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_ONLY (16 + MAX_WBITS)
#define MOST_AT_ONCE (8 * PM_MIB)
// The most that zstd --long and xz write. A window takes memory only as it fills.
#define MAX_WINDOW_LOG (SIZE_MAX > UINT32_MAX ? 31 : 30)
#define XZ_MEMORY_LIMIT ((uint64_t)1 << MAX_WINDOW_LOG)

struct pm_decoder {
	enum pm_decoded (*decode)(struct pm_decoder *, struct pm_cursor *, struct pm_buffer *);
	z_stream gzip;
	uint8_t *member;	 // inflated at once, or NULL
	struct pm_cursor unread; // of that
	ZSTD_DCtx *zstd;
	lzma_stream xz;
};

// libdeflate is three times as fast as zlib, but needs all of a member, which ends with its size.
static void inflate_at_once(struct pm_decoder *decoder, struct pm_cursor *in)
{
	size_t given = pm_left(in), used;
	size_t size = given < sizeof(uint32_t)
			      ? 0
			      : pm_load_u32(in->end - sizeof(uint32_t), BYTE_ORDER == BIG_ENDIAN);
	if (!size || size > MOST_AT_ONCE || !(decoder->member = pm_alloc_raw(size, 1)))
		return;
	struct libdeflate_decompressor *inflater = pm_allocated(libdeflate_alloc_decompressor());
	if (inflater &&
	    libdeflate_gzip_decompress_ex(inflater, in->at, given, decoder->member, size, &used,
					  &size) == LIBDEFLATE_SUCCESS &&
	    size) {
		in->at += used;
		decoder->unread = pm_cursor(decoder->member, size, false);
	}
	libdeflate_free_decompressor(inflater);
}

static enum pm_decoded decode_gzip(struct pm_decoder *decoder, struct pm_cursor *in,
				   struct pm_buffer *out)
{
	z_stream *stream = &decoder->gzip;
	if (!decoder->member && !stream->total_in)
		inflate_at_once(decoder, in);
	if (pm_left(&decoder->unread)) {
		size_t size = PM_MIN(pm_left(&decoder->unread), out->capacity - out->count);
		pm_append(out, pm_take(&decoder->unread, size, 1), size);
		return pm_left(&decoder->unread) ? PM_DECODED_PART : PM_DECODED_WHOLE;
	}
	stream->next_in = in->at;
	stream->avail_in = (uInt)pm_left(in);
	stream->next_out = out->at + out->count;
	stream->avail_out = (uInt)PM_MIN(out->capacity - out->count, UINT_MAX);
	int result = inflate(stream, Z_NO_FLUSH);
	in->at = stream->next_in;
	out->count = (size_t)(stream->next_out - out->at);
	if (result == Z_STREAM_END && inflateReset(stream) == Z_OK)
		return PM_DECODED_WHOLE;
	pm_starved |= result == Z_MEM_ERROR;
	return result == Z_OK || result == Z_BUF_ERROR ? PM_DECODED_PART : PM_DECODED_INVALID;
}

static enum pm_decoded decode_zstd(struct pm_decoder *decoder, struct pm_cursor *in,
				   struct pm_buffer *out)
{
	ZSTD_inBuffer from = { in->at, pm_left(in), 0 };
	ZSTD_outBuffer to = { out->at, out->capacity, out->count };
	size_t result = ZSTD_decompressStream(decoder->zstd, &to, &from);
	in->at += from.pos;
	out->count = to.pos;
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		return PM_DECODED_TOO_WIDE;
	pm_starved |= ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
	return ZSTD_isError(result) ? PM_DECODED_INVALID
	       : result		    ? PM_DECODED_PART
				    : PM_DECODED_WHOLE;
}

static enum pm_decoded decode_xz(struct pm_decoder *decoder, struct pm_cursor *in,
				 struct pm_buffer *out)
{
	lzma_stream *stream = &decoder->xz;
	stream->next_in = in->at;
	stream->avail_in = pm_left(in);
	stream->next_out = out->at + out->count;
	stream->avail_out = out->capacity - out->count;
	lzma_ret result = lzma_code(stream, LZMA_RUN);
	in->at = stream->next_in;
	out->count = (size_t)(stream->next_out - out->at);
	if (result == LZMA_STREAM_END && lzma_stream_decoder(stream, XZ_MEMORY_LIMIT, 0) == LZMA_OK)
		return PM_DECODED_WHOLE;
	if (result == LZMA_MEMLIMIT_ERROR)
		return PM_DECODED_TOO_WIDE;
	pm_starved |= result == LZMA_MEM_ERROR;
	return result == LZMA_OK || result == LZMA_BUF_ERROR ? PM_DECODED_PART : PM_DECODED_INVALID;
}

static bool has_magic(struct pm_cursor start, const char *magic)
{
	return pm_left(&start) >= strlen(magic) && memcmp(start.at, magic, strlen(magic)) == 0;
}

struct pm_decoder *pm_decoder_create(struct pm_cursor start)
{
	struct pm_decoder *decoder = PM_NEW(struct pm_decoder, 1);
	if (!decoder)
		return NULL;
	bool ready = true;
	if (has_magic(start, "\x1f\x8b")) {
		decoder->decode = decode_gzip;
		ready = inflateInit2(&decoder->gzip, GZIP_ONLY) == Z_OK;
	} else if (has_magic(start, "\x28\xb5\x2f\xfd")) {
		decoder->decode = decode_zstd;
		ready = (decoder->zstd = ZSTD_createDCtx()) &&
			!ZSTD_isError(ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
							     MAX_WINDOW_LOG));
	} else if (has_magic(start, "\xfd"
				    "7zXZ")) {
		decoder->decode = decode_xz;
		ready = lzma_stream_decoder(&decoder->xz, XZ_MEMORY_LIMIT, 0) == LZMA_OK;
	}
	if (ready && decoder->decode)
		return decoder;
	pm_starved |= !ready;
	pm_decoder_destroy(decoder);
	return NULL;
}

void pm_decoder_destroy(struct pm_decoder *decoder)
{
	if (!decoder)
		return;
	inflateEnd(&decoder->gzip);
	free(decoder->member);
	ZSTD_freeDCtx(decoder->zstd);
	lzma_end(&decoder->xz);
	free(decoder);
}

enum pm_decoded pm_decode(struct pm_decoder *decoder, struct pm_cursor *in, struct pm_buffer *out)
{
	return decoder->decode(decoder, in, out);
}
