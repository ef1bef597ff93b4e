// A tree of calls as rows that open and close.

const INDENT = 12;
// Deeper rows shift left, so that their names stay in sight.
const DEEPEST_INDENT = 24;
const MOST_ROWS_OPENED = 5000;

/** Which calls are open. It goes by function, so it outlasts a change of the selection. */
class Openness {
	/** @type {boolean | undefined} */
	isOpen;
	/** @type {Map<number, Openness>} */
	below = new Map();

	/** @param {number} fn */
	at(fn) {
		const openness = this.below.get(fn) ?? new Openness();
		this.below.set(fn, openness);
		return openness;
	}
}

/** @typedef {{call: Call, openness: Openness, isOpen: boolean}} TreeRow */

/**
 * @typedef {object} TreeContent
 * @property {Call} root which has no row
 * @property {string} title
 * @property {string} empty
 * @property {(call: Call) => boolean} startsOpen
 */

class TreeList {
	openness = new Openness();
	/** @type {TreeRow[]} */
	rows = [];
	/** @type {Openness | undefined} */
	cursor;
	/** @type {TreeContent | undefined} */
	content;

	/**
	 * @param {HTMLElement} scroller
	 * @param {boolean} isAside then it is narrow, and only Enter or a double click selects a function
	 */
	constructor(scroller, isAside) {
		this.list = new RowList(scroller);
		this.isAside = isAside;
		scroller.addEventListener("keydown", (event) => this.press(event));
	}

	reset() {
		this.openness = new Openness();
		this.list.element.scrollTop = 0;
	}

	/** @param {TreeContent} content */
	show(content) {
		this.content = content;
		this.rows = [];
		/** @type {{call: Call, above: Openness}[]} */
		const waiting = [];
		/** @type {(parent: Call, above: Openness) => void} */
		const open = ({ children }, above) => {
			for (let i = children.length; i--;) waiting.push({ call: children[i], above });
		};
		open(content.root, this.openness);
		for (let next; (next = waiting.pop());) {
			const openness = next.above.at(next.call.fn);
			const isOpen = openness.isOpen ?? content.startsOpen(next.call);
			this.rows.push({ call: next.call, openness, isOpen });
			if (isOpen) open(next.call, openness);
		}

		const columns = figureColumns("total").slice(0, this.isAside ? 1 : undefined);
		this.list.show({
			headings: [
				...columns.map(({ title }) => element("div", "figure", title)),
				element("div", "function", content.title),
				...(this.isAside ? [] : [element("div", "place", "Binary · file")]),
			],
			count: this.rows.length,
			cursor: this.cursorIndex,
			empty: content.empty,
			row: (index, first, end) => this.makeRow(this.rows[index], columns, first, end),
			select: (index, event) => this.select(this.rows[index], event),
		});
	}

	get cursorIndex() {
		return this.rows.findIndex((row) => row.openness === this.cursor);
	}

	/** @type {(row: TreeRow, columns: FigureColumn[], first: number, end: number) => HTMLElement} */
	makeRow({ call, isOpen }, columns, first, end) {
		const deepest = Math.max(...this.rows.slice(first, end).map((row) => row.call.depth));
		const shift = Math.max(1, deepest - (this.isAside ? DEEPEST_INDENT / 2 : DEEPEST_INDENT));
		const name = nameCell(call.fn, call.inlined);
		name.prepend(element("span", "twisty"));
		name.style.paddingLeft = `${Math.max(0, call.depth - shift) * INDENT}px`;
		const row = element("div", "row", ...columns.map((column) => column.cell(call)), name);
		if (!this.isAside) row.append(placeCell(call.fn));
		if (call.children.length) row.ariaExpanded = String(isOpen);
		row.ariaLevel = String(call.depth);
		return row;
	}

	redraw() {
		if (this.content) this.show(this.content);
	}

	/** @type {(row: TreeRow, event?: MouseEvent) => void} */
	select(row, event) {
		const onTwisty = event?.target instanceof Element && event.target.matches(".twisty");
		const isDouble = event?.detail === 2 && !onTwisty;
		if (onTwisty || (isDouble && !this.isAside)) row.openness.isOpen = !row.isOpen;
		this.cursor = row.openness;
		if (this.isAside ? !isDouble : onTwisty) this.redraw();
		else update({ function: functionKey(row.call.fn) }, this.isAside ? "step" : "detail");
	}

	/** @type {(row: TreeRow, isOpen: boolean) => void} */
	setOpen(row, isOpen) {
		row.openness.isOpen = isOpen;
		this.redraw();
	}

	/** Puts the cursor on a function that was selected elsewhere. @param {number | undefined} fn */
	goTo(fn) {
		if (fn === undefined || !this.content || this.rows[this.cursorIndex]?.call.fn === fn) return;
		const { root } = this.content;
		const call = root.follow(heaviestPathTo(root.tree, fn));
		if (call.fn !== fn) return;
		this.cursor = this.openness;
		for (const step of call.path) {
			this.cursor.isOpen = true;
			this.cursor = this.cursor.at(step);
		}
		this.redraw();
		this.list.scrollTo(this.cursorIndex);
	}

	/** @param {TreeRow} row */ openAll(row) {
		const found = [{ call: row.call, openness: row.openness }];
		for (const { call, openness } of found) {
			if (found.length > MOST_ROWS_OPENED) break;
			openness.isOpen = true;
			for (const child of call.children)
				found.push({ call: child, openness: openness.at(child.fn) });
		}
		this.redraw();
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const index = this.cursorIndex;
		const row = this.rows[index];
		if (!row) return;
		const hasChildren = row.call.children.length > 0;
		const parent = this.rows.findIndex(({ call }) => call === row.call.parent);
		handleKey(event, {
			ArrowRight: () => {
				if (hasChildren && row.isOpen) this.list.moveTo(index + 1);
				else this.setOpen(row, true);
			},
			ArrowLeft: () => {
				if (hasChildren && row.isOpen) this.setOpen(row, false);
				else if (parent >= 0) this.list.moveTo(parent);
			},
			Enter: () => update({ function: functionKey(row.call.fn), details: "1" }),
			"*": () => this.openAll(row),
		});
	}
}

/** The whole profile, from the top down or inverted. A search keeps only the stacks that match. */
class TreeView {
	tree = memo(wholeTree);

	/**
	 * @param {string} id
	 * @param {boolean} inverted
	 */
	constructor(id, inverted) {
		this.element = byId(id);
		this.inverted = inverted;
		this.list = new TreeList(this.element, false);
		/** @type {(search: string) => void} */
		this.resetFor = memo(() => this.list.reset());
		this.goTo = memo((/** @type {number | undefined} */ fn) => this.list.goTo(fn));
	}

	render() {
		this.resetFor(state.search);
		const root = this.tree(matchingWeights(), showsThreadNames(), this.inverted);
		const marks = searchMarks();
		this.list.show({
			root,
			title: this.inverted ? "Function, then its callers" : "Function, then its callees",
			empty: marks ? "No stack matches the search." : "",
			// The heaviest path is open from the top, as far as it matters or to the first match.
			startsOpen: (call) =>
				call.parent?.children[0] === call &&
				call.depth < 200 &&
				(marks ? !marks[call.fn] : !this.inverted && call.size >= root.size / 10),
		});
		this.goTo(selectedFunction());
	}
}
