#include "object/inflate.h"

#include "base/intern.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
#define UNCOMPRESSED 0
// Deflate cannot pass this ratio, and no debug section comes near it with zstd.
#define MAX_RATIO 1032
#define MAX_SECTIONS 16

struct piece {
	struct pm_cursor stored;
	uint64_t size;
	size_t name, offset;
	uint8_t *to;
	uint32_t method;
	bool damaged;
};

static struct piece describe(const struct pm_elf *elf, const struct pm_section *section)
{
	struct piece piece = { .stored = pm_elf_content(elf, section) };
	struct pm_cursor *c = &piece.stored;
	piece.size = pm_left(c);
	if (section->header.sh_flags & SHF_COMPRESSED) {
		bool wide = pm_elf_is_64_bit(elf);
		piece.method = pm_take_u32(c);
		pm_take(c, wide, sizeof(Elf64_Word));
		piece.size = wide ? pm_take_u64(c) : pm_take_u32(c);
		pm_take(c, 1, wide ? sizeof(Elf64_Xword) : sizeof(Elf32_Word));
	} else if (pm_starts_with(section->name, ".zdebug")) {
		pm_take(c, strlen("ZLIB"), 1);
		c->swap = BYTE_ORDER != BIG_ENDIAN;
		piece.method = ELFCOMPRESS_ZLIB;
		piece.size = pm_take_u64(c);
	}
	piece.damaged = c->overrun || piece.size / MAX_RATIO > pm_left(c);
	return piece;
}

bool pm_elf_has_compressed_sections(const struct pm_elf *elf)
{
	PM_EACH(section, &elf->sections)
		if (describe(elf, section).method != UNCOMPRESSED)
			return true;
	return false;
}

static bool inflate_zlib(const struct piece *piece)
{
	struct libdeflate_decompressor *inflater = pm_allocated(libdeflate_alloc_decompressor());
	bool whole = inflater &&
		     libdeflate_zlib_decompress(inflater, piece->stored.at, pm_left(&piece->stored),
						piece->to, piece->size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return whole;
}

static void inflate_piece(void *context, size_t index)
{
	struct piece *piece = (struct piece *)context + index;
	if (piece->method == UNCOMPRESSED)
		memcpy(piece->to, piece->stored.at, piece->size);
	else if (piece->method == ELFCOMPRESS_ZSTD)
		piece->damaged = ZSTD_decompress(piece->to, piece->size, piece->stored.at,
						 pm_left(&piece->stored)) != piece->size;
	else
		piece->damaged = piece->method != ELFCOMPRESS_ZLIB || !inflate_zlib(piece);
}

// The copy keeps the original's class and byte order, which tell libdw how to read the sections.
static void put_field(uint8_t **at, const struct pm_elf *elf, size_t size, uint64_t value)
{
	bool little = elf->header.e_ident[EI_DATA] == ELFDATA2LSB;
	for (size_t i = 0; i < size; i++)
		*(*at)++ = (uint8_t)(value >> 8 * (little ? i : size - 1 - i));
}

static size_t word_size(const struct pm_elf *elf)
{
	return pm_elf_is_64_bit(elf) ? 8 : 4;
}

static void put_section_header(uint8_t **at, const struct pm_elf *elf, GElf_Word type,
			       const struct piece *piece)
{
	size_t word = word_size(elf);
	put_field(at, elf, 4, piece->name);
	put_field(at, elf, 4, type);
	*at += 2 * word; // flags, address
	put_field(at, elf, word, piece->offset);
	put_field(at, elf, word, piece->size);
	*at += 8 + 2 * word; // link, info, alignment, entry size
}

// The last piece is the table of names. The headers are followed by room for all sections'.
static void put_headers(uint8_t *at, const struct pm_elf *elf, const struct piece *pieces,
			size_t count)
{
	size_t word = word_size(elf);
	at = mempcpy(at, elf->header.e_ident, EI_NIDENT);
	put_field(&at, elf, 2, elf->header.e_type);
	put_field(&at, elf, 2, elf->header.e_machine);
	put_field(&at, elf, 4, EV_CURRENT);
	at += 2 * word; // entry point, program headers
	put_field(&at, elf, word, word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr));
	put_field(&at, elf, 4, elf->header.e_flags);
	put_field(&at, elf, 2, elf->header.e_ehsize);
	at += 4; // size and count of program headers
	put_field(&at, elf, 2, word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
	put_field(&at, elf, 2, count + 1);
	put_field(&at, elf, 2, count);
	put_section_header(&at, elf, SHT_NULL, &(struct piece){ 0 });
	for (size_t i = 0; i < count; i++)
		put_section_header(&at, elf, i + 1 < count ? SHT_PROGBITS : SHT_STRTAB, &pieces[i]);
}

struct pm_elf *pm_elf_inflate(const struct pm_elf *elf, const char *const *names,
			      struct pm_pool *pool)
{
	struct piece pieces[MAX_SECTIONS + 1];
	size_t count = 0;
	PM_AUTO_FREE struct pm_buffer table = { 0 };
	pm_append(&table, "", 1);
	for (; *names && count < MAX_SECTIONS; names++) {
		const struct pm_section *section = pm_elf_debug_section(elf, *names);
		if (!section)
			continue;
		pieces[count] = describe(elf, section);
		pieces[count++].name = table.count;
		pm_append_text(&table, ".debug_");
		pm_append(&table, *names, strlen(*names) + 1);
	}
	pieces[count++] = (struct piece){ .stored = pm_cursor(table.at, table.count, false),
					  .size = table.count };

	const size_t headers = sizeof(Elf64_Ehdr) + (count + 1) * sizeof(Elf64_Shdr);
	size_t size = headers;
	for (size_t i = 0; i < count; i++) {
		if (pieces[i].damaged)
			return NULL;
		pieces[i].offset = size;
		size += pieces[i].size;
	}
	PM_AUTO_FREE uint8_t *bytes = pm_alloc_raw(size, 1);
	if (!bytes)
		return NULL;
	put_headers(memset(bytes, 0, headers), elf, pieces, count);
	for (size_t i = 0; i < count; i++)
		pieces[i].to = bytes + pieces[i].offset;
	pm_parallel(pool, count, inflate_piece, pieces);
	for (size_t i = 0; i < count; i++)
		if (pieces[i].damaged)
			return NULL;
	return pm_elf_adopt(PM_TAKE(bytes), size);
}

struct pm_elf *pm_elf_mini_debug_info(const struct pm_elf *elf)
{
	struct pm_cursor packed = pm_elf_content(elf, pm_elf_section(elf, ".gnu_debugdata"));
	lzma_stream stream = { .next_in = packed.at, .avail_in = pm_left(&packed) };
	if (!stream.avail_in || lzma_stream_decoder(&stream, 256 * PM_MIB, 0) != LZMA_OK)
		return NULL;
	PM_AUTO_FREE struct pm_buffer plain = { 0 };
	lzma_ret result = LZMA_OK;
	while (result == LZMA_OK && plain.count / MAX_RATIO <= pm_left(&packed) &&
	       pm_reserve(&plain, 64 * PM_KIB)) {
		stream.next_out = plain.at + plain.count;
		stream.avail_out = plain.capacity - plain.count;
		result = lzma_code(&stream, LZMA_FINISH);
		plain.count = stream.total_out;
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END ? pm_elf_adopt(PM_TAKE(plain.at), plain.count) : NULL;
}
