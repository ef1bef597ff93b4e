#include "tui/page.h"

#include <stdlib.h>

static void show(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	struct text keys;
	print_keys(start_text(&keys));
	start_page(page, (struct columns){ 0 }, "Keys");
	add_prose(page, INK_PLAIN, end_text(&keys));
	free(keys.bytes);
}

const struct screen_ops help_screen = {
	"Help",
	POPUP,
	sizeof(struct page),
	.show = show,
	.act = act_on_page,
	.release = release_page,
	PAGE_OPS,
};
