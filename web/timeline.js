// A track of activity for all threads, each name and each thread.

const LABEL_WIDTH = 200;
const RULER_HEIGHT = 20;
const TRACK_HEIGHT = 24;
const LONE_TRACK_HEIGHT = 44;
const TRACKS_IN_SIGHT = 5.5;

/** @typedef {{track: Track, depth: number, parent?: TrackRow}} TrackRow */

/** @type {(all: Track, opened: Set<string>) => TrackRow[]} */
function listTracks(all, opened) {
	/** @type {(row: TrackRow) => TrackRow[]} */
	const list = (row) => {
		const shown = !row.depth || opened.has(row.track.key) ? row.track.children() : [];
		return [row, ...shown.flatMap((track) => list({ track, depth: row.depth + 1, parent: row }))];
	};
	return list({ track: all, depth: 0 });
}

/**
 * One pass over the samples serves all tracks: each goes to its innermost one, and those add up.
 * @param {TrackRow[]} rows
 * @param {number} count of steps
 */
function binTracks(rows, count) {
	const { from, to } = shownSpan();
	const steps = { from, step: (to - from) / count, count };
	const rowOfThread = new Int32Array(profile.threads.count).fill(-1);
	rows.forEach(({ track }, row) => track.threads.forEach((thread) => (rowOfThread[thread] = row)));
	const bins = binSamples(currentMeasure(), rowOfThread, rows.length, steps);
	for (let row = rows.length; row--;) {
		const sum = bins[rows.findIndex((other) => other === rows[row].parent)];
		for (let i = 0; sum && i < sum.length; i++) sum[i] += bins[row][i];
	}
	return bins;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float64Array} bins
 * @param {number} leastScale
 * @param {{top: number, width: number, height: number}} box
 */
function paintTrack(context, bins, leastScale, { top, width, height }) {
	const count = bins.length / CATEGORY_COUNT;
	const totals = Array.from({ length: count }, (_, step) => binTotal(bins, step));
	const scale = Math.max(leastScale, ...totals);
	const bottoms = totals.map(() => top + height);
	categoryColors().forEach((color, category) => {
		context.fillStyle = color;
		totals.forEach((total, step) => {
			const weight = bins[step * CATEGORY_COUNT + category];
			if (!weight) return;
			const tall = (weight / total) * Math.max((height * total) / scale, 1.5);
			const [left, right] = [step, step + 1].map((edge) => Math.round((edge * width) / count));
			context.fillRect(left, (bottoms[step] -= tall), right - left, tall);
		});
	});
}

/** @type {(context: CanvasRenderingContext2D, width: number, height: number) => void} */
function paintRuler(context, width, height) {
	const { from, to } = shownSpan();
	const step = roundStep((90 * (to - from)) / width);
	context.clearRect(0, 0, width, RULER_HEIGHT);
	for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
		const x = Math.round(((tick * step - from) * width) / (to - from));
		context.fillStyle = cssValue("grid");
		context.fillRect(x, 4, 1, height);
		context.fillStyle = cssValue("faint");
		context.fillText(formatMoment(tick * step, step), x + 5, RULER_HEIGHT / 2 + 1);
	}
}

class Timeline {
	element = byId("timeline");
	canvas = element("canvas");
	labels = element("div", "labels");
	selection = element("div", "selection");
	content = element("div", "content");
	/** The keys of names whose threads show. It is replaced on each change. @type {Set<string>} */
	opened = new Set();
	list = memo(listTracks);
	/** @type {(all: TrackRow[], first: number, end: number, count: number, span: string) => Bins} */
	bins = memo((all, first, end, count) => binTracks(all.slice(first, end), count));
	/** @type {(...inputs: unknown[]) => void} */ paintFor = memo(() => this.paint());
	drawn = redrawOnResize(this.element, () => this.render());

	constructor() {
		const graph = element("div", "graph", this.canvas, this.selection);
		this.content.append(element("div", "sight", this.labels, graph));
		this.element.append(this.content);
		this.element.addEventListener("scroll", () => this.render());
		this.element.addEventListener("keydown", (event) => this.press(event));
		selectByDragging(this.canvas, (x) => ({ from: this.timeAt(x), to: this.timeAt(x) }));
	}

	get rows() {
		return this.list(profile.threads.tracks(currentMeasure()), this.opened);
	}

	get trackHeight() {
		return this.rows.length > 1 ? TRACK_HEIGHT : LONE_TRACK_HEIGHT;
	}

	/** @param {number} x */
	timeAt(x) {
		const { from, to } = shownSpan();
		const grain = roundStep((to - from) / this.canvas.clientWidth / 5);
		const time = from + ((to - from) * x) / this.canvas.clientWidth;
		return clamp(Math.round(time / grain) * grain, from, to);
	}

	render() {
		const { rows, trackHeight } = this;
		const usualHeight = RULER_HEIGHT + Math.min(rows.length, TRACKS_IN_SIGHT) * trackHeight;
		this.element.style.setProperty("--usual-height", `${usualHeight}px`);
		this.content.style.height = `${RULER_HEIGHT + rows.length * trackHeight}px`;
		const { clientWidth, clientHeight, scrollTop } = this.element;
		this.paintFor(rows, state.span, state.threads, isDark(), clientWidth, clientHeight, scrollTop);

		const [span, { from, to }] = [parseSpan(state.time), shownSpan()];
		this.selection.hidden = !span;
		this.selection.style.left = `${(100 * ((span?.from ?? 0) - from)) / (to - from)}%`;
		this.selection.style.right = `${(100 * (to - (span?.to ?? 0))) / (to - from)}%`;
		this.drawn();
	}

	paint() {
		const { clientWidth, clientHeight, scrollTop } = this.element;
		const { trackHeight } = this;
		const height = Math.min(clientHeight, this.content.offsetHeight);
		const width = Math.max(clientWidth - LABEL_WIDTH, 1);
		const first = Math.max(0, Math.floor(scrollTop / trackHeight));
		const end = first + Math.ceil(height / trackHeight) + 1;
		const rows = this.rows.slice(first, end);
		const measure = currentMeasure();
		const { from, to } = shownSpan();
		// Few samples get wider steps, unless they have a length of their own.
		const sampled = firstSampleFrom(measure.samples, to) - firstSampleFrom(measure.samples, from);
		const wanted = measure.unit === "nanoseconds" ? Infinity : sampled / 4;
		const count = Math.ceil(clamp(wanted, width / 8, width / 2));
		const step = (to - from) / count;
		const chosen = profile.threads.chosen(state.threads);
		const context = prepareCanvas(this.canvas, width, height);
		const grid = cssValue("grid");
		this.labels.replaceChildren();
		this.bins(this.rows, first, end, count, state.span).forEach((bins, i) => {
			const top = RULER_HEIGHT + (first + i) * trackHeight - scrollTop;
			context.globalAlpha = rows[i].track.threads.some((thread) => chosen[thread]) ? 1 : 0.3;
			// A track of time is full when at least one CPU is busy.
			const leastScale = measure.unit === "nanoseconds" ? step * 1000 : 0;
			paintTrack(context, bins, leastScale, { top: top + 2, width, height: trackHeight - 3 });
			context.globalAlpha = 1;
			context.fillStyle = grid;
			context.fillRect(0, top + trackHeight - 1, width, 1);
			this.labels.append(this.makeLabel(rows[i], top - RULER_HEIGHT));
		});
		paintRuler(context, width, height);
	}

	/** @type {(row: TrackRow, top: number) => HTMLElement} */
	makeLabel({ track, depth }, top) {
		const twisty = element("span", "twisty");
		const share = formatShare(track.weight, this.rows[0].track.weight);
		const name = element("span", "name", track.label);
		const label = element("div", "track", twisty, name, element("span", "aside", share));
		label.title = track.label;
		label.style.top = `${top}px`;
		label.style.height = `${this.trackHeight}px`;
		label.style.paddingLeft = `${Math.max(0, depth - 1) * INDENT + 4}px`;
		const chosen = state.threads ? state.threads.split(",") : [];
		label.classList.toggle("chosen", chosen.includes(track.key));
		if (depth && track.threads.length > 1) label.ariaExpanded = String(this.opened.has(track.key));
		label.addEventListener("click", (event) => {
			if (event.target === twisty && label.ariaExpanded) return this.toggle(track);
			const adds = track.key && (event.ctrlKey || event.metaKey || event.shiftKey);
			const kept = adds ? chosen.filter((key) => key !== track.key) : [];
			const leaves = adds ? chosen.includes(track.key) : state.threads === track.key;
			update({ threads: (leaves ? kept : [...kept, track.key]).join(",") });
		});
		return label;
	}

	/** @param {Track} track */
	toggle({ key }) {
		this.opened = new Set(this.opened);
		if (!this.opened.delete(key)) this.opened.add(key);
		this.render();
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const { rows, trackHeight } = this;
		const current = rows.findIndex(({ track }) => track.key === state.threads);
		/** @param {number} step */
		const move = (step) => {
			const index = clamp(current + step, 0, rows.length - 1);
			reveal(this.element, index * trackHeight, RULER_HEIGHT + (index + 1) * trackHeight);
			update({ threads: rows[index].track.key }, "detail");
		};
		handleKey(event, {
			ArrowUp: () => move(-1),
			ArrowDown: () => move(1),
			" ": () => current > 0 && this.toggle(rows[current].track),
		});
		selectByKeys(event);
	}
}
