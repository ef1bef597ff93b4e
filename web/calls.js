// Trees of functions, downwards or upwards. A node's children are worked out when first asked for,
// so the cost follows what is shown.

/** In place of a function, at the root of a whole profile's tree. */
const ROOT = -1;

/**
 * @typedef {object} CallTree
 * @property {Weights} weights
 * @property {boolean} withThreads whether thread names are frames
 * @property {"down" | "self" | "total"} way to callees, or to callers with that weight of a stack
 */

class Call extends Figures {
	/** How wide it is in a flame graph. */
	size = 0;
	inlined = true;
	/** The stacks that it stands for. @type {number[]} */
	stacks = [];
	/** On the way up, the stack that each of those is a caller of. @type {number[]} */
	origins = [];
	/** @type {Call[] | undefined} */
	knownChildren;

	/**
	 * @param {CallTree} tree
	 * @param {number} fn
	 * @param {Call} [parent]
	 */
	constructor(tree, fn, parent) {
		super();
		this.tree = tree;
		this.fn = fn;
		this.parent = parent;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
	}

	/** @param {number} stack */
	addCallee(stack) {
		this.add(this.tree.weights, stack, 1);
		this.size += this.tree.weights.size.total[stack];
		this.inlined &&= profile.stacks.inlined[stack] === 1;
		this.stacks.push(stack);
	}

	/**
	 * @param {number} stack
	 * @param {number} origin
	 */
	addCaller(stack, origin) {
		const { now, base, size } = this.tree.weights;
		const bySelf = this.tree.way === "self";
		this.total += (bySelf ? now.self : now.total)[origin];
		this.baseTotal += (bySelf ? base.self : base.total)[origin];
		this.size += (bySelf ? size.self : size.total)[origin];
		if (stack === origin) this.add(this.tree.weights, origin, 0);
		this.inlined &&= profile.stacks.inlined[stack] === 1;
		this.stacks.push(stack);
		this.origins.push(origin);
	}

	/** Largest first. */
	get children() {
		return (this.knownChildren ??= this.findChildren());
	}

	findChildren() {
		const { count, parent, fn, firstChild, nextSibling } = profile.stacks;
		const { weights, withThreads, way } = this.tree;
		const byFunction = callsByFunction();
		/** @type {Call[]} */
		const children = [];
		/** @param {number} stack */
		const childFor = (stack) =>
			(byFunction[fn[stack]] ??= children[children.push(new Call(this.tree, fn[stack], this)) - 1]);
		/** @param {number} stack */
		const isFrame = (stack) => stack && (withThreads || parent[stack]);

		if (way === "down") {
			for (const stack of this.stacks)
				for (let callee = firstChild[stack]; callee; callee = nextSibling[callee])
					if (weights.has(callee)) childFor(callee).addCallee(callee);
		} else if (this.fn === ROOT) {
			for (let stack = 1; stack < count; stack++)
				if ((weights.now.self[stack] || weights.base.self[stack]) && isFrame(stack))
					childFor(stack).addCaller(stack, stack);
		} else {
			for (let i = 0; i < this.stacks.length; i++) {
				const caller = parent[this.stacks[i]];
				if (isFrame(caller)) childFor(caller).addCaller(caller, this.origins[i]);
			}
		}
		for (const child of children) byFunction[child.fn] = undefined;
		return children.sort((a, b) => b.size - a.size || b.baseTotal - a.baseTotal || a.fn - b.fn);
	}

	/** The functions that lead here from the root. */
	get path() {
		const path = [];
		for (let call = /** @type {Call} */ (this); call.parent; call = call.parent) path.push(call.fn);
		return path.reverse();
	}

	/**
	 * Goes as far along a path as this tree does.
	 * @param {(number | undefined)[]} path
	 */
	follow(path) {
		/** @type {Call} */
		let call = this;
		for (const fn of path) {
			const next = call.children.find((child) => child.fn === fn);
			if (!next) break;
			call = next;
		}
		return call;
	}
}

/** Scratch space for findChildren(), which leaves it empty. */
const callsByFunction = memo(
	/** @returns {(Call | undefined)[]} */ () => new Array(profile.names.length).fill(undefined),
);

/** @type {(weights: Weights, withThreads: boolean, inverted: boolean) => Call} */
function wholeTree(weights, withThreads, inverted) {
	const root = new Call({ weights, withThreads, way: inverted ? "self" : "down" }, ROOT);
	const { firstChild, nextSibling } = profile.stacks;
	if (withThreads) root.addCallee(0);
	else for (let name = firstChild[0]; name; name = nextSibling[name]) root.addCallee(name);
	root.inlined = false;
	return root;
}

/**
 * The callers or callees of one function. A recursion counts from its outermost call.
 * @type {(weights: Weights, withThreads: boolean, fn: number, callers: boolean) => Call}
 */
function functionTree(weights, withThreads, fn, callers) {
	const root = new Call({ weights, withThreads, way: callers ? "total" : "down" }, fn);
	const { count, fn: functions, isFirstCall } = profile.stacks;
	for (let stack = 1; stack < count; stack++) {
		if (functions[stack] !== fn || !isFirstCall[stack] || !weights.has(stack)) continue;
		if (callers) root.addCaller(stack, stack);
		else root.addCallee(stack);
	}
	return root;
}

/** @type {(tree: CallTree, fn: number) => number[]} */
function heaviestPathTo({ weights, withThreads, way }, fn) {
	if (way !== "down") return [fn];
	const { count, parent, fn: functions } = profile.stacks;
	const { total } = weights.size;
	let heaviest = 0;
	for (let stack = 1; stack < count; stack++)
		if (functions[stack] === fn && (!heaviest || total[stack] > total[heaviest])) heaviest = stack;
	const path = [];
	for (let stack = heaviest; stack; stack = parent[stack]) path.push(functions[stack]);
	return path.reverse().slice(withThreads ? 0 : 1);
}

/** @param {number} fn */ function nameOf(fn) {
	return fn === ROOT ? "all" : profile.names[fn];
}
