// The side pane: the selected function's figures, callers, callees and lines.

class Details {
	element = byId("details");
	sides = [true, false].map((isCallers) => ({
		isCallers,
		list: new TreeList(byId(isCallers ? "callers" : "callees"), true),
		tree: memo(functionTree),
	}));
	lines = new LineList();
	/** @type {(fn: number) => void} */
	resetFor = memo(() => this.sides.forEach(({ list }) => list.reset()));

	constructor() {
		byId("close-details").addEventListener("click", () => update({ details: "" }, "detail"));
	}

	/** @param {number} fn */
	render(fn) {
		this.resetFor(fn);
		const weights = selectedWeights();
		const figures = weights.functions()[fn] ?? new Figures();
		byId("selected").replaceChildren(...describeFunction(fn, figures, false));
		this.lines.show(fn);
		for (const { isCallers, list, tree } of this.sides) {
			list.show({
				root: tree(weights, showsThreadNames(), fn, isCallers),
				title: isCallers ? "Callers" : "Callees",
				empty: isCallers ? "No callers" : "No callees",
				startsOpen: () => false,
			});
		}
	}
}
