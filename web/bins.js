// Adds samples up over equal steps of time, and lets the user select time.

const CATEGORY_COUNT = 4;
// Keeps a sample on the edge of a step from falling into the one before.
const ROUNDING = 1e-9;

/** @typedef {Float64Array[]} Bins by row; each by step, then category */

/**
 * A sample that stands for a length of time is spread over it, which an interval of --wall needs
 * and which keeps a clock's beat from showing as stripes.
 * @param {Measure} measure
 * @param {Int32Array} rowOfThread -1 for those to leave out
 * @param {number} rowCount
 * @param {{from: number, step: number, count: number}} steps
 * @returns {Bins}
 */
function binSamples({ samples, weights, unit }, rowOfThread, rowCount, { from, step, count }) {
	const { time, period, stack, thread } = samples;
	const { category } = profile.stacks;
	const { isWall } = profile.facts;
	const hasLength = isWall || unit === "nanoseconds";
	const rowSize = (count + 1) * CATEGORY_COUNT;
	const bins = new Float64Array(rowCount * rowSize);
	// Where the whole steps of a long sample begin and end, so that its length costs nothing.
	const changes = new Float64Array(bins.length);
	/** @type {(base: number, start: number, length: number, weight: number) => void} */
	const spread = (base, start, length, weight) => {
		const low = Math.max(start, 0);
		const high = Math.min(start + length, count);
		const first = base + Math.floor(low) * CATEGORY_COUNT;
		const last = base + Math.floor(high) * CATEGORY_COUNT;
		const rate = weight / length;
		bins[first] -= rate * (low % 1);
		bins[last] += rate * (high % 1);
		changes[first] += rate;
		changes[last] -= rate;
	};
	const [perTick, perNanosecond] = [1 / step, hasLength ? 1 / (1000 * step) : 0];
	const end = firstSampleFrom(samples, from + count * step);
	for (let i = isWall ? samples.untimed : firstSampleFrom(samples, from); i < end; i++) {
		const row = rowOfThread[thread[i]];
		if (row < 0) continue;
		const base = row * rowSize + category[stack[i]];
		const start = (time[i] - from) * perTick + ROUNDING;
		const length = period[i] * perNanosecond;
		if (start >= 0 && start + length < (start | 0) + 1)
			bins[base + (start | 0) * CATEGORY_COUNT] += Math.abs(weights[i]);
		else if (start + length > 0) spread(base, start, length, Math.abs(weights[i]));
	}
	return Array.from({ length: rowCount }, (_, row) => {
		const start = row * rowSize;
		for (let i = start; i < start + count * CATEGORY_COUNT; i++) {
			changes[i + CATEGORY_COUNT] += changes[i];
			bins[i] += changes[i];
			if (bins[i] < (hasLength ? 1 : 0)) bins[i] = 0; // what rounding leaves
		}
		return bins.subarray(start, start + count * CATEGORY_COUNT);
	});
}

/** @type {(bins: Float64Array, step: number) => number} */
function binTotal(bins, step) {
	let total = 0;
	for (let i = 0; i < CATEGORY_COUNT; i++) total += bins[step * CATEGORY_COUNT + i];
	return total;
}

/** The least of 1, 2, 5, 10 and so on that is at least a length. @param {number} length */
function roundStep(length) {
	const power = 10 ** Math.floor(Math.log10(Math.max(length, 1)));
	return power * ([1, 2, 5].find((factor) => factor * power >= length) ?? 10);
}

/**
 * Dragging over a canvas selects from the first span under the pointer to the last.
 * @param {HTMLCanvasElement} canvas
 * @param {(x: number, y: number) => Span} spanAt
 */
function selectByDragging(canvas, spanAt) {
	/** @type {{x: number, y: number, span: Span} | undefined} */
	let start;
	/** @type {(event: PointerEvent, kind: "step" | "draft") => void} */
	const select = ({ offsetX: x, offsetY: y }, kind) => {
		if (!start) return;
		const isClick = Math.hypot(x - start.x, y - start.y) < 3;
		if (isClick && kind === "draft") return;
		const end = isClick ? start.span : spanAt(x, y);
		const span = { from: Math.min(start.span.from, end.from), to: Math.max(start.span.to, end.to) };
		update({ time: span.from < span.to ? formatSpan(span) : "" }, kind);
	};
	canvas.addEventListener("pointerdown", (event) => {
		if (event.button) return;
		const { offsetX: x, offsetY: y } = event;
		start = { x, y, span: spanAt(x, y) };
		canvas.setPointerCapture(event.pointerId);
	});
	canvas.addEventListener("pointermove", (event) => select(event, "draft"));
	canvas.addEventListener("pointerup", (event) => select(event, "step"));
	canvas.addEventListener("lostpointercapture", () => (start = undefined));
	canvas.addEventListener("pointerleave", hideTooltip);
}

/**
 * The arrows move the selection, or with Shift its end.
 * @param {KeyboardEvent} event
 */
function selectByKeys(event) {
	const shown = shownSpan();
	const step = roundStep((shown.to - shown.from) / 50);
	/** @param {number} by */
	const move = (by) => {
		const span = parseSpan(state.time);
		if (!span) return { from: shown.from, to: shown.from + 5 * step };
		if (event.shiftKey) return { ...span, to: clamp(span.to + by, span.from + 1, shown.to) };
		const shift = clamp(by, shown.from - span.from, shown.to - span.to);
		return { from: span.from + shift, to: span.to + shift };
	};
	handleKey(event, {
		ArrowLeft: () => update({ time: formatSpan(move(-step)) }, "detail"),
		ArrowRight: () => update({ time: formatSpan(move(step)) }, "detail"),
		Enter: () => update({ span: state.time }),
		Backspace: () => update({ span: "" }),
	});
}
