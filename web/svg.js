// Zoom and search for the flame graph of src/export/svg.c, which prints the tables that this reads.
"use strict";
(() => {
	const SVG = "http://www.w3.org/2000/svg";
	const HTML = "http://www.w3.org/1999/xhtml";
	const LEAST_WIDTH = 1000;
	const SCROLL_BAR_WIDTH = 16;
	const CONTROLS_WIDTH = 330;
	const SHOWN_CALLERS = 12;

	/**
	 * @typedef {{text: string, parts: string[], weights: number[], matches: boolean}} Name
	 * @typedef {{weights: number[], width: number, callees: number, figures: string,
	 *   change: string}} Size
	 * @typedef {{name: Name, size: Size, colour: string, depth: number, parent?: Box,
	 *   children: Box[], holdsMatch: boolean}} Box
	 */

	const svg = document.documentElement;
	/** @param {string} id */
	const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
	const graph = byId("frames");
	const sides = String(graph.dataset.sides).split(",");
	const layout = String(graph.dataset.layout).split(" ").map(Number);
	const [MARGIN, TOP, ROW, ROWS, PADDING, LEAST_COLUMNS, NARROWEST, COLUMN] = layout;

	/** @param {string} id */
	function table(id) {
		const lines = String(byId(id).textContent).split("\n").slice(0, -1);
		return lines.map((line) => line.split("\t"));
	}

	/** @type {Name[]} */
	const names = table("names").map(([before, after, text, ...parts]) => ({
		text,
		parts: parts.length ? parts : [text],
		weights: [+before, +after],
		matches: false,
	}));
	/** @type {Size[]} */
	const sizes = table("sizes").map(([before, after, width, callees, figures, change]) => ({
		weights: [+before, +after],
		width: +width,
		callees: +callees,
		figures,
		change,
	}));
	/** @type {Box[]} */
	const path = [];
	const boxes = table("boxes").map(([depth, name, size, colour]) => {
		const parent = path[+depth - 1];
		/** @type {Box} */
		const box = {
			name: names[+name],
			size: sizes[+size],
			colour,
			depth: +depth,
			parent,
			children: [],
			holdsMatch: false,
		};
		parent?.children.push(box);
		return (path[+depth] = box);
	});
	const root = boxes[0];
	let zoomed = root;
	/** @type {WeakMap<Element, Box>} */
	const zoomTargets = new WeakMap();

	/**
	 * @param {Node} parent
	 * @param {string} tag
	 * @param {Record<string, string | number>} attributes
	 */
	function add(parent, tag, attributes = {}, text = "", namespace = SVG) {
		const element = document.createElementNS(namespace, tag);
		for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
		element.textContent = text;
		return parent.appendChild(element);
	}

	const holder = add(svg, "foreignObject", { y: 8, width: CONTROLS_WIDTH, height: 32 });
	const controls = add(holder, "div", { id: "controls" }, "", HTML);
	const reset = add(controls, "button", { id: "reset" }, "Reset zoom", HTML);
	const hint = "Search text or regex ( / )";
	const field = /** @type {HTMLInputElement} */ (
		add(controls, "input", { id: "search", placeholder: hint, "aria-label": hint }, "", HTML)
	);
	const matched = add(svg, "text", { id: "matched", y: TOP - 56 });

	// ---- Drawing

	/** @type {(text: string, columns: number) => boolean} */
	const fits = (text, columns) =>
		text.length <= columns && text.replace(/(?!…)[\u1000-\u{10ffff}]/gu, "__").length <= columns;

	/**
	 * The longest form of the name that fits, as in the still picture.
	 * @param {Box} box
	 * @param {number} room
	 */
	function label({ name, size }, room) {
		const change = room >= 2 * size.change.length + LEAST_COLUMNS ? size.change : "";
		const columns = room - change.length;
		if (fits(name.text, columns)) return name.text + change;
		let first = name.parts.length - 1;
		let text = name.parts[first];
		while (first && fits(name.parts[first - 1] + text, first > 1 ? columns - 1 : columns))
			text = name.parts[--first] + text;
		if (first && fits(text, columns - 1)) return `…${text}${change}`;
		if (fits(text, columns)) return text + change;
		const kept = [...text].slice(0, columns - 1);
		while (!fits(kept.join(""), columns - 1)) kept.pop();
		return `${kept.join("")}…${change}`;
	}

	/**
	 * A box for the callees from first on, so that a zoom can reach them.
	 * @type {(box: Box, first: number, width: number) => Box}
	 */
	function restOf(box, first, width) {
		const children = box.children.slice(first);
		const text = "[other callees]";
		return {
			name: { text, parts: [text], weights: [], matches: false },
			size: { weights: [], width, callees: width, figures: "of the frame above", change: "" },
			colour: "rest",
			depth: box.depth,
			parent: box,
			children,
			holdsMatch: children.some((child) => child.holdsMatch),
		};
	}

	function draw() {
		const width = Math.max(LEAST_WIDTH, window.innerWidth - SCROLL_BAR_WIDTH);
		const scale = (width - 2 * MARGIN) / zoomed.size.width;
		const picture = document.createDocumentFragment();
		let rows = 0;

		/** @type {(box: Box, colour: string, tip: string, place: number[]) => Element} */
		const drawRectangle = (box, colour, tip, [x, row, length]) => {
			const group = add(picture, "g", { class: colour });
			add(group, "title", {}, tip);
			add(group, "rect", { x, y: TOP + row * ROW, width: length, height: ROW - 1 });
			zoomTargets.set(group, box);
			rows = Math.max(rows, row + 1);
			return group;
		};
		/** @type {(box: Box, place: number[], role?: string) => void} */
		const drawBox = (box, place, role = "") => {
			const [x, row, length] = place;
			const inlined = box.colour.endsWith("inlined") ? " [inlined]" : "";
			const tip = `${box.name.text}${inlined} (${box.size.figures})`;
			const colour = box.colour + role + (box.name.matches ? " match" : "");
			const group = drawRectangle(box, colour, tip, place);
			const columns = Math.floor((length - 2 * PADDING) / COLUMN);
			if (columns >= LEAST_COLUMNS)
				add(group, "text", { x: x + PADDING, y: TOP + row * ROW + ROW - 5 }, label(box, columns));
		};
		/** @type {(box: Box, x: number, row: number) => void} */
		const drawTree = (box, x, row) => {
			drawBox(box, [x, row, box.size.width * scale]);
			const end = x + box.size.callees * scale;
			let drawn = 0;
			for (const child of box.children) {
				if (row + 1 >= ROWS || child.size.width * scale < NARROWEST) break;
				drawTree(child, x, row + 1);
				x += child.size.width * scale;
				drawn++;
			}
			if (end - x < NARROWEST) return;
			const rest = restOf(box, drawn, (end - x) / scale);
			const colour = rest.holdsMatch ? "rest holds-match" : "rest";
			const target = rest.children.length ? rest : box;
			drawRectangle(target, colour, "too narrow or deep to draw", [x, row + 1, end - x]);
		};

		const callers = [];
		for (let box = zoomed.parent; box && callers.length < SHOWN_CALLERS; box = box.parent)
			callers.unshift(box);
		if (callers.length) callers[0] = root;
		callers.forEach((box, row) => drawBox(box, [MARGIN, row, width - 2 * MARGIN], " caller"));
		drawTree(zoomed, MARGIN, callers.length);
		graph.replaceChildren(picture);

		svg.setAttribute("width", String(width));
		svg.setAttribute("height", String(TOP + rows * ROW + MARGIN));
		holder.setAttribute("x", String(width - MARGIN - CONTROLS_WIDTH));
		matched.setAttribute("x", String(width - MARGIN));
		reset.toggleAttribute("hidden", zoomed === root);
	}

	/** @param {Box} box */
	function zoom(box) {
		zoomed = box;
		draw();
		window.scrollTo(0, 0);
	}

	// ---- Search

	/**
	 * The share of one side's stacks that match. Each name's total is exact, but where boxes were
	 * left out, those of several names may overlap. Then this gives the least and the most.
	 * @param {number} side
	 */
	function matchedShare(side) {
		const unseen = new Map(names.filter((n) => n.matches).map((n) => [n, n.weights[side]]));
		const largest = [...unseen.values()].reduce((a, b) => Math.max(a, b), 0);
		let seen = 0;
		/** @type {Box[]} */
		const open = [];
		const openNames = new Set();
		for (const box of boxes) {
			while (open.length && open[open.length - 1].depth >= box.depth)
				openNames.delete(open.pop()?.name);
			if (!box.name.matches || openNames.has(box.name)) continue;
			if (!open.length) seen += box.size.weights[side];
			unseen.set(box.name, Number(unseen.get(box.name)) - box.size.weights[side]);
			open.push(box);
			openNames.add(box.name);
		}
		const whole = root.size.weights[side];
		const most = [...unseen.values()].reduce((a, b) => a + b, seen);
		const bounds = [Math.max(largest, seen), Math.min(whole, most)];
		const [low, high] = bounds.map((weight) => ((100 * weight) / whole).toFixed(2));
		return `${low === high ? low : `${low} to ${high}`}%${sides[side] && ` of ${sides[side]}`}`;
	}

	/**
	 * Names are full of signs, so the text is a pattern only if no name has it as it is.
	 * @param {string} text
	 */
	function patternFor(text) {
		const literal = new RegExp(text.replace(/[^\w\s]/g, "\\$&"), "i");
		try {
			return names.some((name) => literal.test(name.text)) ? literal : new RegExp(text, "i");
		} catch {
			return literal;
		}
	}

	function search() {
		const pattern = patternFor(field.value);
		// The root and folded runs of frames are no functions, and have no weight.
		for (const name of names)
			name.matches = field.value !== "" && name.weights.some(Boolean) && pattern.test(name.text);
		for (let i = boxes.length; i--;)
			boxes[i].holdsMatch = boxes[i].name.matches || boxes[i].children.some((c) => c.holdsMatch);
		const shares = [0, 1].filter((side) => root.size.weights[side]).map(matchedShare);
		const found = names.some((name) => name.matches);
		matched.textContent = found ? `Matched: ${shares.join(", ")}` : field.value && "No match";
		svg.classList.toggle("searching", found);
		draw();
	}

	graph.addEventListener("click", (event) => {
		const group = /** @type {Element} */ (event.target).closest("g");
		zoom((group && zoomTargets.get(group)) ?? zoomed);
	});
	reset.addEventListener("click", () => zoom(root));
	field.addEventListener("input", search);
	window.addEventListener("resize", draw);
	window.addEventListener("keydown", (event) => {
		const finds = event.key === "f" && (event.ctrlKey || event.metaKey);
		if (finds || (event.key === "/" && event.target !== field)) {
			event.preventDefault();
			field.focus();
			field.select();
		} else if (event.key === "Escape" && field.value) {
			field.value = "";
			search();
		} else if (event.key === "Escape") {
			zoom(root);
		}
	});
	svg.removeAttribute("viewBox");
	svg.classList.add("live");
	draw();
})();
