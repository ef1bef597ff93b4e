// Prints the call tree of a recording, without the calls that took under 1% of it.
//
//	cc tree.c -lperfmill -o tree && ./tree perf.data
#include <perfmill.h>
#include <stdio.h>

static struct pm_error *print_node(struct pm_call_tree *tree, const struct pm_call_node *node,
				   int depth)
{
	if (node->total < pm_call_tree_root(tree)->total / 100)
		return NULL;
	printf("%14lld  %*s%s\n", (long long)node->total, depth, "", node->name);

	const struct pm_call_node *const *child;
	struct pm_error *error = pm_call_tree_children(tree, node, &child);
	while (!error && *child)
		error = print_node(tree, *child++, depth + 1);
	return error;
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "perf.data";
	struct pm_profile *profile = NULL;
	struct pm_call_tree *tree = NULL;
	struct pm_error *error = pm_profile_read(&path, 1, NULL, &profile);
	if (!error)
		error = pm_call_tree_create(profile, NULL, &tree);
	if (!error)
		error = print_node(tree, pm_call_tree_root(tree), 0);
	if (error)
		fprintf(stderr, "%s\n", pm_error_message(error));

	int status = error != NULL;
	pm_error_destroy(error);
	pm_call_tree_destroy(tree);
	pm_profile_destroy(profile);
	return status;
}
