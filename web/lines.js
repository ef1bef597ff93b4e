// The samples of a function line by line, within its source text if the page has that.

const LINES_OF_CONTEXT = 4;
// Longer stretches without samples are left out.
const LONGEST_IDLE_STRETCH = 40;

/**
 * @typedef {object} LineRow
 * @property {number} line 0 for a file's name, a note or a gap
 * @property {string} text
 * @property {Figures} [figures]
 */

/**
 * @param {Weights} weights
 * @param {number} fn
 * @returns {Map<number, {source: number, sampled: Map<number, Figures>}>} by file, then line
 */
function weighLines(weights, fn) {
	const { count, fn: functions, site, isFirstAtSite } = profile.stacks;
	const { sites } = profile.facts;
	/** @type {Map<number, Figures>} */
	const bySite = new Map();
	for (let stack = 1; stack < count; stack++) {
		if (functions[stack] !== fn || !weights.has(stack)) continue;
		if (!bySite.has(site[stack])) bySite.set(site[stack], new Figures());
		bySite.get(site[stack])?.add(weights, stack, isFirstAtSite[stack]);
	}
	const files = new Map();
	for (const [id, figures] of bySite) {
		if (!sites.line[id]) continue;
		const file = files.get(sites.file[id]) ?? { source: sites.source[id], sampled: new Map() };
		file.sampled.set(sites.line[id], figures);
		files.set(sites.file[id], file);
	}
	return files;
}

/** @type {(weights: Weights, fn: number) => LineRow[]} */
function listLines(weights, fn) {
	const { paths, sources } = profile.facts;
	/** @type {LineRow[]} */
	const rows = [];
	const files = weighLines(weights, fn);
	for (const [file, { source, sampled }] of files) {
		if (files.size > 1) rows.push({ line: 0, text: paths[file] });
		if (sources.note[source]) rows.push({ line: 0, text: sources.note[source] });
		const text = sources.text[source] ? sources.text[source].split(/\r?\n/) : [];
		/** @type {(first: number, last: number) => void} */
		const addContext = (first, last) => {
			for (let line = Math.max(first, 1); line <= Math.min(last, text.length); line++)
				rows.push({ line, text: text[line - 1] });
		};
		let previous = 0;
		for (const [line, figures] of [...sampled].sort(([a], [b]) => a - b)) {
			const isFar = !previous || line - previous > LONGEST_IDLE_STRETCH;
			if (isFar && previous && text.length) {
				addContext(previous + 1, previous + LINES_OF_CONTEXT);
				rows.push({ line: 0, text: "⋯" });
			}
			addContext(isFar ? line - LINES_OF_CONTEXT : previous + 1, line - 1);
			rows.push({ line, text: text[line - 1] ?? "", figures });
			previous = line;
		}
		addContext(previous + 1, previous + LINES_OF_CONTEXT);
	}
	return rows;
}

class LineList {
	list = new RowList(byId("lines"));
	rows = memo(listLines);
	shownFunction = ROOT;

	/** @param {number} fn */
	show(fn) {
		const rows = this.rows(selectedWeights(), fn);
		this.list.element.hidden = !rows.length;
		this.list.element.classList.toggle(
			"source",
			rows.some((row) => row.line && row.text),
		);
		const [column] = figureColumns("total");
		const weights = rows.map(({ figures }) => (figures ? Math.abs(column.value(figures)) : 0));
		const heaviest = weights.reduce((most, weight) => Math.max(most, weight), 0);
		const hasSources = profile.facts.sources.text.length > 0;
		this.list.show({
			headings: [
				element("div", "figure", column.title),
				element("div", "line", "Line"),
				element("div", "function", hasSources ? "Source" : "convert --source adds the text"),
			],
			count: rows.length,
			cursor: -1,
			empty: "",
			row: (index) => {
				const { line, text, figures } = rows[index];
				const row = element(
					"div",
					"row",
					figures ? column.cell(figures) : element("div", "figure"),
					element("div", "line", line ? String(line) : ""),
					element("div", line ? "code" : "code gap", text),
				);
				row.style.setProperty("--heat", `${(35 * weights[index]) / (heaviest || 1)}%`);
				return row;
			},
		});
		if (fn === this.shownFunction) return;
		this.shownFunction = fn;
		const { element: scroller } = this.list;
		scroller.scrollTop = (weights.indexOf(heaviest) + 1) * ROW_HEIGHT - scroller.clientHeight / 2;
	}
}
