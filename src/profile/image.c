#include "profile/image.h"

#include "base/intern.h"

#include <ctype.h>
#include <stdio.h>

struct pm_build_id pm_build_id(const void *bytes, size_t size)
{
	static const struct pm_build_id none;
	struct pm_build_id id = { .size = (uint32_t)PM_MIN(size, PM_BUILD_ID_SIZE) };
	if (bytes)
		memcpy(id.bytes, bytes, id.size);
	return pm_build_id_equal(&id, &none) ? none : id;
}

bool pm_build_id_equal(const struct pm_build_id *a, const struct pm_build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

bool pm_build_id_parse(struct pm_text text, struct pm_build_id *id)
{
	uint8_t bytes[PM_BUILD_ID_SIZE];
	size_t digits = 0;
	while (digits < text.length && isxdigit((unsigned char)text.at[digits]))
		digits++;
	bool valid = digits && digits == text.length && digits % 2 == 0;
	for (size_t i = 0; valid && i < PM_MIN(digits / 2, sizeof bytes); i++)
		bytes[i] = (uint8_t)strtoul((char[]){ text.at[2 * i], text.at[2 * i + 1], 0 }, NULL,
					    16);
	*id = pm_build_id(valid ? bytes : NULL, digits / 2);
	return valid;
}

const char *pm_build_id_text(const struct pm_build_id *id, char text[PM_BUILD_ID_TEXT_SIZE])
{
	text[0] = 0;
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

bool pm_image_is_generated(const struct pm_image *image)
{
	return image->key.kind == PM_IMAGE_JIT || image->key.kind == PM_IMAGE_JITDUMP ||
	       pm_starts_with(pm_base_name(image->key.path), "jitted-");
}

void pm_image_note_mapping(struct pm_image *image, uint64_t start, uint64_t end, uint64_t offset)
{
	if (!image->end_offset) {
		image->first_offset = offset;
		image->bias = start - offset;
	}
	uint64_t end_offset = offset + PM_MIN(end - start, UINT64_MAX - offset);
	if (offset < image->first_offset)
		image->first_offset = offset;
	image->end_offset = PM_MAX(image->end_offset, end_offset);
}

const char *pm_object_status_name(enum pm_object_status status)
{
	static const char *const names[] = {
		[PM_OBJECT_OK] = "ok",
		[PM_OBJECT_NO_DEBUG_INFO] = "no-debug-info",
		[PM_OBJECT_NO_SYMBOLS] = "no-symbols",
		[PM_OBJECT_MISSING] = "missing",
		[PM_OBJECT_MISMATCH] = "mismatch",
	};
	return status < PM_COUNT(names) ? names[status] : "";
}
