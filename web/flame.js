// The flame graph, with the root on top and the largest callee on the left.

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 0.75;
// Going up costs a step for each stack in each row, so such rows are laid out only as needed.
const INVERTED_ROWS_AHEAD = 40;

/**
 * @typedef {object} Frame
 * @property {Call} call
 * @property {number} x
 * @property {number} width
 * @property {Call[]} [crowd] siblings that are too narrow to tell apart; call is the largest
 */

/**
 * @param {Call} zoomed
 * @param {number} width
 * @param {number} rowLimit
 * @returns {Frame[][]} by depth
 */
function layOutFlame(zoomed, width, rowLimit) {
	/** @type {Frame[][]} */
	const rows = [];
	if (!zoomed.size) return rows;
	for (let call = /** @type {Call | undefined} */ (zoomed); call; call = call.parent)
		rows.push([{ call, x: 0, width }]);
	rows.reverse();
	const scale = width / zoomed.size;
	while (rows.length < rowLimit) {
		/** @type {Frame[]} */
		const row = [];
		for (const frame of rows[rows.length - 1]) {
			if (frame.crowd) continue;
			const { children } = frame.call;
			let [x, i] = [frame.x, 0];
			for (; i < children.length && children[i].size * scale >= NARROWEST_FRAME; i++) {
				row.push({ call: children[i], x, width: children[i].size * scale });
				x += children[i].size * scale;
			}
			// Left out, the rest would look like the parent's own work.
			const crowd = children.slice(i).filter((call) => call.size);
			const rest = crowd.reduce((sum, call) => sum + call.size * scale, 0);
			if (rest >= NARROWEST_FRAME) row.push({ call: crowd[0], x, width: rest, crowd });
		}
		if (!row.length) break;
		rows.push(row);
	}
	return rows;
}

/** @param {Call} call */
function zoomKey(call) {
	return call.path.map(functionKey).join(".");
}

/** @param {Frame} frame */
function describeFrame({ call, crowd }) {
	if (!crowd) return describeFunction(call.fn, call, call.inlined);
	const total = crowd.reduce((sum, member) => sum + member.total, 0);
	const share = formatShare(total, call.tree.weights.whole);
	return [
		element("b", "", `${formatCount(crowd.length, "narrow frame")}, ${share} in all`),
		element("div", "path", "The trees list them."),
	];
}

class FlameView {
	element = byId("flame");
	canvas = element("canvas");
	content = element("div", "content", this.canvas);
	outline = element("div", "outline");
	tree = memo(wholeTree);
	layOut = memo(layOutFlame);
	zoomed = memo((/** @type {Call} */ root, /** @type {string} */ zoom) =>
		root.follow(zoom.split(".").map((key) => profile.keys.byKey.get(key))),
	);
	/** @type {Frame[][]} */
	rows = [];
	/** The path of the frame that the keys move from. @type {number[]} */
	cursor = [];
	/** @type {(depth: number, ...inputs: unknown[]) => void} */
	scrollFor = memo((depth) => this.makeRoomBelow(depth));
	drawn = redrawOnResize(this.element, () => this.render());

	constructor() {
		this.content.append(this.outline);
		this.element.append(this.content);
		this.element.addEventListener("scroll", () => this.render());
		this.element.addEventListener("keydown", (event) => this.press(event));
		this.canvas.addEventListener("mousemove", (event) => this.hover(event));
		this.canvas.addEventListener("mouseleave", () => this.leave());
		this.canvas.addEventListener("click", (event) => {
			const frame = this.frameAt(event);
			if (frame && event.detail < 2) this.zoomTo((frame.crowd && frame.call.parent) || frame.call);
		});
	}

	get root() {
		return this.tree(selectedWeights(), showsThreadNames(), state.invert === "1");
	}

	render() {
		const zoomed = this.zoomed(this.root, state.zoom);
		const { clientWidth: width, clientHeight: height } = this.element;
		const lastRow =
			Math.max(this.element.scrollTop / FRAME_HEIGHT, zoomed.depth) + height / FRAME_HEIGHT;
		const limit = (Math.ceil(lastRow / INVERTED_ROWS_AHEAD) + 1) * INVERTED_ROWS_AHEAD;
		this.rows = this.layOut(zoomed, width, state.invert === "1" ? limit : Infinity);
		this.content.style.height = `${Math.max(height, this.rows.length * FRAME_HEIGHT)}px`;
		this.scrollFor(zoomed.depth, state.zoom, state.invert, showsThreadNames());
		const context = prepareCanvas(this.canvas, width, height);
		paintFlame(context, this.rows, this.element.scrollTop, height, zoomed, this.cursorCall);
		this.leave();
		this.drawn();
	}

	/** Brings a row into the upper two thirds, so that its callees show. @param {number} depth */
	makeRoomBelow(depth) {
		const { scrollTop, clientHeight } = this.element;
		const y = depth * FRAME_HEIGHT;
		if (y < scrollTop || y > scrollTop + (2 * clientHeight) / 3)
			this.element.scrollTop = y - 3 * FRAME_HEIGHT;
	}

	get cursorCall() {
		const call = this.root.follow(this.cursor);
		if (call.fn === (selectedFunction() ?? ROOT) && call.parent) return call;
		return this.zoomed(this.root, state.zoom);
	}

	/** @param {MouseEvent} event */
	frameAt({ offsetX: x, offsetY: y }) {
		const row = this.rows[Math.floor((y + this.element.scrollTop) / FRAME_HEIGHT)];
		return row?.find((frame) => x >= frame.x && x < frame.x + frame.width);
	}

	/** @param {MouseEvent} event */
	hover(event) {
		const frame = this.frameAt(event);
		if (!frame) return this.leave();
		this.canvas.style.cursor = "pointer";
		this.outline.hidden = false;
		this.outline.style.translate = `${frame.x}px ${frame.call.depth * FRAME_HEIGHT}px`;
		this.outline.style.width = `${Math.max(frame.width - 1, 2)}px`;
		showTooltip(event, ...describeFrame(frame));
	}

	leave() {
		this.canvas.style.cursor = "";
		this.outline.hidden = true;
		hideTooltip();
	}

	/** @param {Call} call */
	zoomTo(call) {
		this.cursor = call.path;
		update({ zoom: zoomKey(call), function: functionKey(call.fn) });
	}

	/** Moves to a large frame of a function, or returns false. @param {number} fn */
	goTo(fn) {
		const call = this.root.follow(heaviestPathTo(this.root.tree, fn));
		if (call.fn !== fn || !call.size) return false;
		this.moveTo(call);
		this.makeRoomBelow(call.depth);
		return true;
	}

	/** @param {Call | undefined} call */ moveTo(call) {
		if (!call?.size) return;
		this.cursor = call.path;
		const isDrawn = this.rows[call.depth]?.some((frame) => frame.call === call && !frame.crowd);
		const zoom = isDrawn ? state.zoom : zoomKey(call);
		update({ zoom, function: functionKey(call.fn) }, "detail");
		reveal(this.element, call.depth * FRAME_HEIGHT, (call.depth + 1) * FRAME_HEIGHT);
		byId("spoken").textContent =
			`${nameOf(call.fn)}, ${formatShare(call.total, call.tree.weights.whole)}`;
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const call = this.cursorCall;
		const siblings = call.parent?.children ?? [];
		const { parent } = this.zoomed(this.root, state.zoom);
		handleKey(event, {
			ArrowUp: () => this.moveTo(call.parent),
			ArrowDown: () => this.moveTo(call.children[0]),
			ArrowLeft: () => this.moveTo(siblings[siblings.indexOf(call) - 1]),
			ArrowRight: () => this.moveTo(siblings[siblings.indexOf(call) + 1]),
			Enter: () => this.zoomTo(call),
			Backspace: () => parent && update({ zoom: zoomKey(parent) }),
		});
	}
}
