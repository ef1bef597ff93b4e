// The sub-second heat map: a column for each second, with its parts from top to bottom. What
// recurs within seconds shows as a pattern, where a timeline would average it away.

const HEAT_ROWS = 50;
const HEAT_AXIS_WIDTH = 64;
const FEWEST_HEAT_COLUMNS = 4;
const MOST_HEAT_COLUMNS = 1200;

/** A second, or the nearest power of ten that suits a length of time. @param {number} length */
function heatColumnLength(length) {
	let column = 1e6;
	while (length / column > MOST_HEAT_COLUMNS) column *= 10;
	while (length / column < FEWEST_HEAT_COLUMNS && column > 100) column /= 10;
	return column;
}

/** @type {(measure: Measure, chosen: Uint8Array, span: string) => HeatGrid} */
const heatGrid = memo((measure, chosen) => new HeatGrid(measure, chosen));

class HeatGrid {
	/**
	 * @param {Measure} measure
	 * @param {Uint8Array} chosen
	 */
	constructor(measure, chosen) {
		const { from, to } = shownSpan();
		this.columnLength = heatColumnLength(to - from);
		this.from = Math.floor(from / this.columnLength) * this.columnLength;
		this.columns = Math.ceil((to - this.from) / this.columnLength);
		this.step = this.columnLength / HEAT_ROWS;
		this.count = this.columns * HEAT_ROWS;
		const rowOfThread = Int32Array.from(chosen, (isChosen) => isChosen - 1);
		const [bins] = binSamples(measure, rowOfThread, 1, this);
		// Every thread is always in some state, so only running makes heat.
		this.cells = Array.from({ length: this.count }, (_, cell) =>
			profile.facts.isWall ? bins[cell * CATEGORY_COUNT] : binTotal(bins, cell),
		);
		this.hottest = this.cells.reduce((most, weight) => Math.max(most, weight), 0);
	}

	/** @type {(cell: number) => Span} */
	spanOf(cell) {
		return { from: this.from + cell * this.step, to: this.from + (cell + 1) * this.step };
	}
}

class HeatMap {
	element = byId("heatmap");
	canvas = element("canvas");
	/** @type {(...inputs: unknown[]) => void} */
	paintFor = memo(() => this.paint());
	drawn = redrawOnResize(this.element, () => this.render());

	constructor() {
		this.element.append(this.canvas);
		this.element.addEventListener("keydown", selectByKeys);
		selectByDragging(this.canvas, (x, y) => this.grid.spanOf(this.cellAt(x, y)));
		this.canvas.addEventListener("pointermove", (event) => {
			const cell = this.cellAt(event.offsetX, event.offsetY);
			const { from, to } = this.grid.spanOf(cell);
			const moments = [from, to].map((time) => formatMoment(time, this.grid.step));
			const weight = formatWeight(this.grid.cells[cell], currentMeasure().unit);
			showTooltip(event, element("b", "", weight), element("div", "path", moments.join(" – ")));
		});
	}

	get grid() {
		return heatGrid(currentMeasure(), profile.threads.chosen(state.threads), state.span);
	}

	get cellSize() {
		return {
			width: (this.element.clientWidth - HEAT_AXIS_WIDTH - 12) / this.grid.columns,
			height: (this.element.clientHeight - RULER_HEIGHT - 6) / HEAT_ROWS,
		};
	}

	/** @type {(x: number, y: number) => number} */
	cellAt(x, y) {
		const { width, height } = this.cellSize;
		const column = clamp(Math.floor((x - HEAT_AXIS_WIDTH) / width), 0, this.grid.columns - 1);
		return column * HEAT_ROWS + clamp(Math.floor((y - RULER_HEIGHT) / height), 0, HEAT_ROWS - 1);
	}

	render() {
		const { clientWidth, clientHeight } = this.element;
		this.paintFor(this.grid, state.time, isDark(), clientWidth, clientHeight);
		this.drawn();
	}

	paint() {
		const { grid, cellSize } = this;
		const context = prepareCanvas(this.canvas, this.element.clientWidth, this.element.clientHeight);
		/** @param {number} column */
		const leftOf = (column) => Math.round(HEAT_AXIS_WIDTH + column * cellSize.width);
		/** @param {number} row */
		const topOf = (row) => Math.round(RULER_HEIGHT + row * cellSize.height);
		const selected = parseSpan(state.time);
		const gap = cellSize.width > 6 ? 1 : 0;
		grid.cells.forEach((weight, cell) => {
			if (!weight) return;
			const { from, to } = grid.spanOf(cell);
			const [column, row] = [Math.floor(cell / HEAT_ROWS), cell % HEAT_ROWS];
			const [x, y] = [leftOf(column), topOf(row)];
			context.globalAlpha = !selected || (to > selected.from && from < selected.to) ? 1 : 0.3;
			context.fillStyle = heatColor(weight / grid.hottest);
			context.fillRect(x, y, leftOf(column + 1) - x - gap, topOf(row + 1) - y);
		});

		context.globalAlpha = 1;
		context.fillStyle = cssValue("faint");
		const stride = roundStep(60 / cellSize.width);
		for (let column = 0; column < grid.columns; column += stride) {
			const moment = formatMoment(grid.from + column * grid.columnLength, grid.columnLength);
			context.fillText(moment, leftOf(column) + 2, RULER_HEIGHT / 2 + 1);
		}
		context.textAlign = "right";
		for (let row = 0; row < HEAT_ROWS; row += 10) {
			const offset = formatWeight(row * grid.step, "microseconds").replace(".00", "");
			context.fillText(`+${offset}`, HEAT_AXIS_WIDTH - 6, topOf(row) + 5);
		}
	}
}
