"""Prints results as Markdown."""


def print_table(rows: list[dict[str, str]]) -> None:
    """The first row's keys are the headings."""
    if not rows:
        return
    widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
    headings = {key: key for key in widths}
    rule = {key: "-" * width for key, width in widths.items()}
    for row in (headings, rule, *rows):
        print("|", " | ".join(row[key].ljust(width) for key, width in widths.items()), "|")
    print()
