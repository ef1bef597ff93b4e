// Elements, canvases and the tooltip. Text goes in only as text nodes, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className = "", ...children) {
	const made = document.createElement(tag);
	if (className) made.className = className;
	made.append(...children);
	return made;
}

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Remembers the last result, for as long as the arguments stay the same.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...given: Arguments) => Result} compute
 * @returns {(...given: Arguments) => Result}
 */
function memo(compute) {
	/** @type {{given: Arguments, result: Result} | undefined} */
	let last;
	return (...given) => {
		if (!last || last.given.some((value, i) => value !== given[i]))
			last = { given, result: compute(...given) };
		return last.result;
	};
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/**
 * Clears a canvas, and gives it a size in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function prepareCanvas(canvas, width, height) {
	const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
	// Setting even the same size allocates the pixels again.
	if (canvas.width !== across) canvas.width = across;
	if (canvas.height !== down) canvas.height = down;
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	context.reset();
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = `11px ${cssValue("sans")}`;
	context.textBaseline = "middle";
	return context;
}

/** @param {string} name of a variable in the style sheet */
function cssValue(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Scrolls as little as brings a band of the content into view.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} bottom
 */
function reveal(scroller, top, bottom) {
	scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
}

/**
 * Calls back when a shown element changes its size other than by our own drawing.
 * @param {HTMLElement} watched
 * @param {() => void} redraw
 * @returns {() => void} to call after each drawing
 */
function redrawOnResize(watched, redraw) {
	const size = () => `${watched.clientWidth} ${watched.clientHeight}`;
	let drawn = "";
	new ResizeObserver(() => {
		if (watched.clientWidth && size() !== drawn) requestAnimationFrame(redraw);
	}).observe(watched);
	return () => (drawn = size());
}

/**
 * Runs the action for a plain key, if there is one.
 * @param {KeyboardEvent} event
 * @param {Record<string, (() => void) | undefined>} actions
 */
function handleKey(event, actions) {
	const action = actions[event.key];
	if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
	event.preventDefault();
	event.stopPropagation();
	action();
}

/**
 * @param {MouseEvent} event
 * @param {Node[]} content
 */
function showTooltip(event, ...content) {
	const gap = 14;
	const tooltip = byId("tooltip");
	tooltip.replaceChildren(...content);
	tooltip.hidden = false;
	const { clientX: x, clientY: y } = event;
	const { offsetWidth: width, offsetHeight: height } = tooltip;
	const left = clamp(x + gap, 0, innerWidth - width - gap);
	const top = y + gap + height < innerHeight ? y + gap : Math.max(0, y - gap - height);
	tooltip.style.translate = `${left}px ${top}px`;
}

function hideTooltip() {
	byId("tooltip").hidden = true;
}
