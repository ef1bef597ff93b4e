// How figures and functions appear in lists and tooltips.

// Longer names lose their arguments.
const LONGEST_LISTED_NAME = 60;

/**
 * @typedef {object} FigureColumn
 * @property {string} key
 * @property {string} title
 * @property {(row: Figures) => number} value
 * @property {(row: Figures) => HTMLElement} cell
 */

/** @type {(className: string, value: string, aside: string, fill: number) => HTMLElement} */
function figureCell(className, value, aside, fill) {
	const cell = element(
		"div",
		`figure ${className}`,
		element("span", "value", value),
		element("span", "aside", aside),
	);
	cell.style.setProperty("--fill", `${100 * clamp(fill || 0, 0, 1)}%`);
	return cell;
}

/** @type {(key: keyof Figures & string, title: string) => FigureColumn} */
function weightColumn(key, title) {
	/** @param {Figures} row */
	const value = (row) => Number(row[key]);
	/** @param {Figures} row */
	const cell = (row) => {
		const weights = selectedWeights();
		const whole = key.startsWith("base") ? weights.base.total[0] : weights.whole;
		const weight = value(row);
		if (!weight) return figureCell("zero", "–", "", 0);
		const text = formatWeight(weight, currentMeasure().unit);
		return figureCell("", text, formatShare(weight, whole), Math.abs(weight / whole));
	};
	return { key, title, value, cell };
}

/** @type {(now: FigureColumn, base: FigureColumn, title: string) => FigureColumn} */
function changeColumn(now, base, title) {
	/** @param {Figures} row */
	const value = (row) => now.value(row) - base.value(row);
	/** @param {Figures} row */
	const cell = (row) => {
		const change = value(row);
		if (!change) return figureCell("zero", "–", "", 0);
		return figureCell(
			change > 0 ? "more" : "less",
			formatChange(change, currentMeasure().unit),
			formatGrowth(now.value(row), base.value(row)),
			Math.abs(change / selectedWeights().base.total[0]),
		);
	};
	return { key: `${now.key}Change`, title, value, cell };
}

/**
 * The main figure with, in a comparison, its base and change; and then the other figure.
 * @param {"self" | "total"} main
 */
function figureColumns(main) {
	const [self, total] = [weightColumn("self", "Self"), weightColumn("total", "Total")];
	if (!profile.base) return main === "self" ? [self, total] : [total, self];
	const baseSelf = weightColumn("baseSelf", "Base self");
	const baseTotal = weightColumn("baseTotal", "Base total");
	const selfChange = changeColumn(self, baseSelf, "Self change");
	const totalChange = changeColumn(total, baseTotal, "Total change");
	return main === "self"
		? [selfChange, baseSelf, { ...self, title: "New self" }, totalChange]
		: [totalChange, baseTotal, { ...total, title: "New total" }, selfChange];
}

/** @type {(fn: number, inlined: boolean) => HTMLElement} */
function nameCell(fn, inlined) {
	const text = nameOf(fn).length > LONGEST_LISTED_NAME ? profile.shortNames[fn] : nameOf(fn);
	const name = element("span", searchMarks()?.[fn] ? "name match" : "name", text);
	name.title = nameOf(fn);
	const cell = element("div", "function", swatch(colorOf(fn)), name);
	if (inlined) cell.append(element("span", "badge", "inlined"));
	return cell;
}

/** @param {number} fn */
function placeCell(fn) {
	const paths = [profile.objectOf(fn), profile.fileOf(fn)].filter(Boolean);
	const cell = element("div", "place", paths.map(baseName).join(" · "));
	cell.title = paths.join("\n");
	return cell;
}

/** @type {(fn: number, figures: Figures, inlined: boolean) => HTMLElement[]} */
function describeFunction(fn, figures, inlined) {
	const paths = fn === ROOT ? [] : [profile.objectOf(fn), profile.fileOf(fn)].filter(Boolean);
	const name = nameCell(fn, inlined);
	const isShortened = !name.textContent?.startsWith(nameOf(fn));
	const cells = figureColumns("total").map((column) =>
		element("div", "", element("span", "caption", column.title), column.cell(figures)),
	);
	return [
		name,
		...(isShortened ? [element("div", "path signature", nameOf(fn))] : []),
		...paths.map((path) => element("div", "path", path)),
		element("div", "figures", ...cells),
	];
}
