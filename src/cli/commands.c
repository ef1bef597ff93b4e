#include "cli/commands.h"

const struct command *const commands[] = {
	&record_command, &convert_command,  &info_command, &top_command, &tree_command,
	&view_command,	 &annotate_command, &diff_command, &sql_command, &slice_command,
	&fdo_command,	 &archive_command,  NULL,
};
