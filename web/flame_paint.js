// Paints the frames of a flame graph and their names.

const LABEL_MARGIN = 4;
const NARROWEST_LABEL = 16;

/** Measuring each label would take longer than all the painting. @type {Map<string, number>} */
const characterWidths = new Map();

/**
 * As much of the start of a text as fits.
 * @type {(context: CanvasRenderingContext2D, text: string, room: number) => string}
 */
function fittingStart(context, text, room) {
	let length = 0;
	for (const character of text) {
		const width = characterWidths.get(character) ?? context.measureText(character).width;
		characterWidths.set(character, width);
		if ((room -= width) < 0) break;
		length += character.length;
	}
	return text.slice(0, length);
}

/** @type {(context: CanvasRenderingContext2D, fn: number, room: number) => string} */
function fitLabel(context, fn, room) {
	const short = profile.shortNames[fn] ?? nameOf(fn);
	const scopes = short.split("::");
	const forms = [nameOf(fn), short, scopes.slice(-2).join("::"), scopes[scopes.length - 1]];
	const whole = forms.find((form) => fittingStart(context, form, room) === form);
	const start = whole ? "" : fittingStart(context, forms[forms.length - 1], room - 9);
	return whole || (start.length > 1 ? `${start}…` : "");
}

/** @param {Call} call */
function frameColor(call) {
	if (profile.base) {
		const larger = Math.max(Math.abs(call.total), Math.abs(call.baseTotal));
		return changeColor(clamp((call.total - call.baseTotal) / larger, -1, 1));
	}
	return call.tree.weights.isSigned ? changeColor(call.total / call.size) : colorOf(call.fn);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame[][]} rows
 * @param {number} top how far it is scrolled
 * @param {number} height
 * @param {Call} zoomed
 * @param {Call} cursor
 */
function paintFlame(context, rows, top, height, zoomed, cursor) {
	const [marks, selected] = [searchMarks(), selectedFunction()];
	const [text, faint, dimmed, match, accent] = ["ink", "faint", "dimmed", "match", "accent"].map(
		cssValue,
	);
	const density = devicePixelRatio;
	/** @param {number} x */ const snap = (x) => Math.round(x * density) / density;
	const first = Math.max(0, Math.floor(top / FRAME_HEIGHT));
	for (const row of rows.slice(first, Math.ceil((top + height) / FRAME_HEIGHT))) {
		for (const { call, x, width, crowd } of row) {
			const [left, y] = [snap(x), snap(call.depth * FRAME_HEIGHT - top)];
			const shown = Math.max(snap(x + width) - left - (width > 3 ? 1 : 0.4), 0.6);
			if (crowd) {
				context.fillStyle = marks && crowd.some(({ fn }) => marks[fn]) ? match : dimmed;
				context.fillRect(left, y, shown, FRAME_HEIGHT - 1);
				const label = `${GROUPED.format(crowd.length)} more`;
				context.fillStyle = faint;
				if (fittingStart(context, label, width - 2 * LABEL_MARGIN) === label)
					context.fillText(label, left + LABEL_MARGIN, y + FRAME_HEIGHT / 2);
				continue;
			}
			const isDimmed = marks && !marks[call.fn];
			context.globalAlpha = call.depth < zoomed.depth ? 0.5 : 1;
			context.fillStyle = isDimmed ? dimmed : marks ? match : frameColor(call);
			context.fillRect(left, y, shown, FRAME_HEIGHT - 1);
			context.globalAlpha = 1;
			if (call.inlined && width > 8) {
				// A clipped corner marks an inlined frame.
				context.clearRect(left, y, 4, 2);
				context.clearRect(left, y + 2, 2, 2);
			}
			if (call.fn === selected) {
				const line = call === cursor ? 2 : 1;
				context.strokeStyle = accent;
				context.lineWidth = line;
				context.strokeRect(left + line / 2, y + line / 2, shown - line, FRAME_HEIGHT - 1 - line);
			}
			if (width < NARROWEST_LABEL) continue;
			context.fillStyle = isDimmed || call.depth < zoomed.depth ? faint : text;
			const label = fitLabel(context, call.fn, width - 2 * LABEL_MARGIN);
			context.fillText(label, left + LABEL_MARGIN, y + FRAME_HEIGHT / 2);
		}
	}
}
