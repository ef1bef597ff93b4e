// The table of functions.

/** @type {Record<string, (fn: number) => string>} */
const SORTED_TEXTS = {
	name: nameOf,
	place: (fn) => `${baseName(profile.objectOf(fn))} ${baseName(profile.fileOf(fn))}`,
};

/**
 * Figures go largest first, whatever their sign, and text from A to Z.
 * @type {(rows: FunctionFigures[], key: string, reversed: boolean) => FunctionFigures[]}
 */
function sortFunctions(rows, key, reversed) {
	const column = figureColumns("self").find((candidate) => candidate.key === key);
	const keyed = rows.map((row) => ({
		row,
		rank: column ? -Math.abs(column.value(row)) : SORTED_TEXTS[key](row.fn).toLowerCase(),
	}));
	keyed.sort(
		(a, b) =>
			Number(a.rank > b.rank) - Number(a.rank < b.rank) ||
			Math.abs(b.row.total) - Math.abs(a.row.total),
	);
	return (reversed ? keyed.reverse() : keyed).map(({ row }) => row);
}

class TableView {
	element = byId("functions");
	list = new RowList(this.element);
	/** @type {(key: string, reversed: boolean, ...inputs: unknown[]) => FunctionFigures[]} */
	sorted = memo((key, reversed) => {
		const rows = matchingFunctions().filter(
			({ fn }) => profile.facts.functions.kind[fn] !== THREAD,
		);
		return sortFunctions(rows, key, reversed);
	});

	/** @type {(selected: number | undefined) => void} */
	scrollFor = memo(() => this.list.scrollTo(this.list.source?.cursor ?? -1));

	render() {
		const columns = figureColumns("self");
		const keys = [...columns.map(({ key }) => key), ...Object.keys(SORTED_TEXTS)];
		const reversed = state.sort.startsWith("-");
		const sortKey = keys.find((key) => key === state.sort.slice(Number(reversed))) ?? keys[0];
		const rows = this.sorted(sortKey, reversed, selectedWeights(), searchMarks());

		/** @type {(key: string, className: string, title: string) => HTMLElement} */
		const heading = (key, className, title) => {
			const button = element("button", "", title);
			button.id = `sort-${key}`;
			button.addEventListener("click", () => {
				this.element.scrollTop = 0;
				update({ sort: key === sortKey && !reversed ? `-${key}` : key });
				byId(button.id).focus();
			});
			const made = element("div", className, button);
			if (key === sortKey)
				made.ariaSort = key in SORTED_TEXTS === reversed ? "descending" : "ascending";
			return made;
		};
		const selected = selectedFunction();
		this.list.show({
			headings: [
				...columns.map(({ key, title }) => heading(key, "figure", title)),
				heading("name", "function", "Function"),
				heading("place", "place", "Binary · file"),
			],
			count: rows.length,
			cursor: rows.findIndex((row) => row.fn === selected),
			empty: state.search ? "No function matches the search." : "",
			row: (index) => {
				const cells = columns.map((column) => column.cell(rows[index]));
				const { fn } = rows[index];
				return element("div", "row", ...cells, nameCell(fn, false), placeCell(fn));
			},
			select: (index) => update({ function: functionKey(rows[index].fn) }, "detail"),
		});
		this.scrollFor(selected);
	}
}
