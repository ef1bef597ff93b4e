// A list of any length, of which only the rows in sight exist as elements.

const ROW_HEIGHT = 22;

/**
 * @typedef {object} RowSource
 * @property {HTMLElement[]} headings
 * @property {number} count
 * @property {number} cursor the selected row, or -1
 * @property {(index: number, first: number, end: number) => HTMLElement} row
 * @property {(index: number, event?: MouseEvent) => void} [select] unless the rows are only to be read
 * @property {string} empty what to say if there are no rows
 */

class RowList {
	head = element("div", "row head");
	body = element("div", "body");
	content = element("div", "content", this.body);
	/** @type {RowSource | undefined} */
	source;

	/** @param {HTMLElement} scroller */
	constructor(scroller) {
		this.element = scroller;
		this.head.role = "row";
		this.drawn = redrawOnResize(scroller, () => this.draw());
		scroller.classList.add("rows");
		scroller.append(this.head, this.content);
		scroller.addEventListener("scroll", () => this.draw());
		scroller.addEventListener("keydown", (event) => this.press(event));
		// A click would be lost, as the first half of it replaces the rows.
		this.body.addEventListener("mousedown", (event) => {
			const row = /** @type {Element} */ (event.target).closest(".row");
			if (!row || event.button || !this.source?.select) return;
			event.preventDefault();
			scroller.focus({ preventScroll: true });
			this.source.select(Number(row.ariaRowIndex) - 2, event);
		});
	}

	/** @param {RowSource} source */
	show(source) {
		this.source = source;
		for (const heading of source.headings) heading.role = "columnheader";
		this.head.replaceChildren(...source.headings);
		this.element.ariaRowCount = String(source.count + 1);
		this.content.style.height = `${source.count * ROW_HEIGHT}px`;
		this.draw();
	}

	draw() {
		if (!this.source) return;
		const { count, cursor, row, empty } = this.source;
		const { scrollTop, clientHeight } = this.element;
		const first = clamp(Math.floor(scrollTop / ROW_HEIGHT), 0, count);
		const end = Math.min(count, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1);
		/** @type {HTMLElement[]} */
		const rows = count ? [] : [element("p", "empty", empty)];
		for (let index = first; index < end; index++) {
			const made = row(index, first, end);
			for (const cell of made.children) cell.role = "gridcell";
			made.role = "row";
			made.id = `${this.element.id}-${index}`;
			made.ariaRowIndex = String(index + 2);
			made.ariaSelected = String(index === cursor);
			made.classList.toggle("odd", index % 2 === 1);
			rows.push(made);
		}
		this.body.style.translate = `0 ${first * ROW_HEIGHT}px`;
		this.body.replaceChildren(...rows);
		this.element.setAttribute("aria-activedescendant", `${this.element.id}-${cursor}`);
		this.drawn();
	}

	/** @param {number} index */
	moveTo(index) {
		if (!this.source?.count) return;
		index = clamp(index, 0, this.source.count - 1);
		this.scrollTo(index);
		this.source.select?.(index);
	}

	/** @param {number} index or -1 to stay */
	scrollTo(index) {
		const top = index * ROW_HEIGHT;
		if (index >= 0) reveal(this.element, top, top + ROW_HEIGHT + this.head.offsetHeight);
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		if (!this.source?.select) return;
		const { cursor } = this.source;
		const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
		handleKey(event, {
			ArrowUp: () => this.moveTo(cursor - 1),
			ArrowDown: () => this.moveTo(cursor + 1),
			PageUp: () => this.moveTo(cursor - page),
			PageDown: () => this.moveTo(cursor + page),
			Home: () => this.moveTo(0),
			End: () => this.moveTo(Infinity),
		});
	}
}
