// The tree of all stacks, line by line. Stack 0 is the root, its children are the thread names,
// and every stack comes after its parent. Nothing here depends on the selection.

const WALL_STATES = ["[running]", "[runnable]", "[blocked]"];

class Stacks {
	/**
	 * @param {Facts} facts
	 * @param {ColumnReader} reader
	 */
	constructor(facts, reader) {
		const count = facts.stackCount;
		this.count = count;
		this.parent = reader.fill(new Uint32Array(count));
		this.site = reader.fill(new Uint32Array(count));
		this.inlined = new Uint8Array(count);
		this.fn = new Uint32Array(count);
		this.firstChild = new Uint32Array(count);
		this.nextSibling = new Uint32Array(count);
		for (let stack = count - 1; stack > 0; stack--) {
			const parent = (this.parent[stack] = stack - this.parent[stack]);
			this.inlined[stack] = this.site[stack] & 1;
			this.site[stack] >>>= 1;
			this.fn[stack] = facts.sites.function[this.site[stack]];
			this.nextSibling[stack] = this.firstChild[parent];
			this.firstChild[parent] = stack;
		}
		// Adding up only these counts a recursion once.
		this.isFirstCall = this.markOutermost(this.fn, facts.functions.name.length);
		this.isFirstAtSite = this.markOutermost(this.site, facts.sites.line.length);
		this.category = this.categorize(facts);
	}

	/**
	 * Marks the stacks whose label none of their callers has.
	 * @param {Uint32Array} labels
	 * @param {number} labelCount
	 */
	markOutermost(labels, labelCount) {
		const { parent, firstChild, nextSibling } = this;
		const marks = new Uint8Array(this.count);
		const open = new Uint32Array(labelCount);
		for (let stack = firstChild[0]; stack;) {
			if (!open[labels[stack]]++) marks[stack] = 1;
			let next = firstChild[stack];
			for (; !next && stack; stack = parent[stack]) {
				open[labels[stack]]--;
				next = nextSibling[stack];
			}
			stack = next;
		}
		return marks;
	}

	/**
	 * What colours a sample on the timeline: its thread's state, or else its kind of code.
	 * @param {Facts} facts
	 */
	categorize({ functions, isWall }) {
		const category = new Uint8Array(this.count);
		const states = functions.name.map((name) => (isWall ? WALL_STATES.indexOf(name) : -1));
		for (let stack = 1; stack < this.count; stack++) {
			const fn = this.fn[stack];
			if (!isWall) category[stack] = Math.min(functions.kind[fn], OTHER);
			else category[stack] = states[fn] < 0 ? category[this.parent[stack]] : states[fn];
		}
		return category;
	}
}
