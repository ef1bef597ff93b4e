#include "cli/diff_print.h"

#include "cli/json.h"
#include "cli/text.h"

#include <math.h>
#include <string.h>

#define COST_SIZE 48
#define COST_WIDTH 11
#define NARROWEST_NAME 24

double share_of_base(const struct pm_diff_result *result, double cost)
{
	return cost ? 100 * cost / fabs(result->total.before) : 0;
}

static void print_figures(struct json *json, const struct pm_diff_row *row)
{
	static const char *const keys[] = { "base", "new", "change", "low", "high" };
	const double figures[] = { row->before, row->after, row->change, row->low, row->high };
	for (size_t i = 0; i < COUNT(keys); i++)
		json_real(json, keys[i], figures[i]);
	json_flag(json, "significant", row->significant);
}

void print_diff_json(const struct diff_view *view)
{
	const struct pm_diff_result *result = view->result;
	struct json json = { 0 };
	json_open(&json, NULL, '{');
	json_text(&json, "event", result->event);
	json_text(&json, "unit", result->unit);
	json_number(&json, "base_runs", (int64_t)result->runs[PM_SIDE_BASE]);
	json_number(&json, "new_runs", (int64_t)result->runs[PM_SIDE_NEW]);
	json_flag(&json, "judged", result->judged);
	json_real(&json, "confidence", PM_DIFF_CONFIDENCE);
	json_real(&json, "growth", result->growth);
	json_flag(&json, "regression", view->regression);
	json_open(&json, "total", '{');
	print_figures(&json, &result->total);
	json_close(&json, '}');
	json_open(&json, "rows", '[');
	for (size_t i = 0; i < view->row_count; i++) {
		const struct pm_diff_row *row = pm_diff_row(view->diff, i);
		json_open(&json, NULL, '{');
		json_text(&json, "name", row->name);
		json_text(&json, "object", row->object);
		print_figures(&json, row);
		json_flag(&json, "tested", row->tested);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static void put_cost(double cost, const char *unit, const char *plus)
{
	char text[COST_SIZE], figure[COST_SIZE];
	pm_weight_text(llrint(cost), unit, figure);
	if (strcmp(unit, "percent") == 0)
		snprintf(figure, sizeof figure, "%.2f%%", cost);
	else if (fabs(cost) >= (double)INT64_MAX)
		snprintf(figure, sizeof figure, "%.2e", cost);
	else if (!strchr(figure, ' ') && cost != rint(cost) && fabs(cost) < 1000) // a mean count
		snprintf(figure, sizeof figure, "%.1f", cost);
	snprintf(text, sizeof text, "%s%.40s", cost > 0 ? plus : "", figure);
	printf("%*s ", COST_WIDTH, text);
}

static void put_row(const struct pm_diff_result *result, const struct pm_diff_row *row,
		    size_t name_width)
{
	put_cost(row->before, result->unit, "");
	put_cost(row->after, result->unit, "");
	put_style(!row->significant ? PLAIN : row->change > 0 ? RED : GREEN);
	put_cost(row->change, result->unit, "+");
	printf("%+7.1f%% ", share_of_base(result, row->change));
	if (result->judged) {
		char margin[COST_SIZE];
		double reach = fmax(row->high - row->change, row->change - row->low);
		snprintf(margin, sizeof margin, "±%.1f%%", share_of_base(result, reach));
		printf("%8s %c", margin, row->significant ? '*' : ' '); // ± takes two bytes
	}
	putchar(' ');
	put_name(stdout, row->name, name_width);
	put_style(PLAIN);
	putchar('\n');
}

static void put_verdict(const struct diff_view *view)
{
	const struct pm_diff_result *result = view->result;
	size_t grown = 0, shrunk = 0;
	const struct pm_diff_row *row;
	for (size_t i = 0; (row = pm_diff_row(view->diff, i)); i++) {
		grown += row->low > 0;
		shrunk += row->high < 0;
	}
	if (!result->judged)
		puts(result->row_count ? "Too few runs to judge: any of these changes may be noise."
				       : "No samples to judge.");
	else if (grown || shrunk || result->total.significant)
		printf("* significant at %.0f%%: of %zu functions tested, %zu grew and %zu shrank.\n",
		       100 * PM_DIFF_CONFIDENCE, result->tested_count, grown, shrunk);
	else
		printf("No significant change in the total or in the %zu functions tested.\n",
		       result->tested_count);
}

void print_diff_table(const struct diff_view *view)
{
	const struct pm_diff_result *result = view->result;
	put_line(stdout, "%s: %s, mean of %zu base and %zu new runs; %zu of %zu rows",
		 result->event, strcmp(result->unit, "percent") == 0 ? "self share" : "self cost",
		 result->runs[PM_SIDE_BASE], result->runs[PM_SIDE_NEW], view->row_count,
		 result->row_count);
	put_style(BOLD);
	size_t taken =
		(size_t)printf("%*s %*s %*s %8s %s ", COST_WIDTH, "base", COST_WIDTH, "new",
			       COST_WIDTH, "change", "of total", result->judged ? " margin  " : "");
	fputs("function", stdout);
	put_style(PLAIN);
	putchar('\n');
	size_t width = terminal_width();
	size_t name_width = !width			     ? 0
			    : width > taken + NARROWEST_NAME ? width - taken
							     : NARROWEST_NAME;
	if (strcmp(result->unit, "percent") != 0)
		put_row(result, &result->total, name_width);
	for (size_t i = 0; i < view->row_count; i++)
		put_row(result, pm_diff_row(view->diff, i), name_width);
	put_verdict(view);
}
