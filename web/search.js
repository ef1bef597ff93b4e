// Which functions match the search: text in any case, or a /regular expression/.

/** @type {(query: string) => (text: string) => boolean} */
function matcherFor(query) {
	try {
		if (/^\/.+\/$/.test(query)) {
			const pattern = new RegExp(query.slice(1, -1), "i");
			return (text) => pattern.test(text);
		}
	} catch {
		// Then it is a path, or not finished yet.
	}
	const lower = query.toLowerCase();
	return (text) => text.toLowerCase().includes(lower);
}

const markMatches = memo(
	/** @type {(query: string, withThreads: boolean) => Uint8Array | undefined} */
	(query, withThreads) => {
		if (!query) return undefined;
		const { functions, paths } = profile.facts;
		const matches = matcherFor(query);
		const inPath = paths.map((path) => path !== "" && matches(path));
		return Uint8Array.from(profile.names, (name, fn) => {
			const isShown = withThreads || functions.kind[fn] !== THREAD;
			return Number(isShown && (inPath[functions.file[fn]] || matches(name)));
		});
	},
);

/** By function, or undefined without a search. */
function searchMarks() {
	return markMatches(state.search, showsThreadNames());
}

const weighMatches = memo(
	/** @type {(weights: Weights, marks: Uint8Array | undefined) => Weights} */
	(weights, marks) => (marks ? weights.through(marks) : weights),
);

/** Those of the selected stacks that have a match. */
function matchingWeights() {
	return weighMatches(selectedWeights(), searchMarks());
}

/** The functions of the selection that match, or all without a search. */
function matchingFunctions() {
	const marks = searchMarks();
	const rows = selectedWeights().functions();
	return /** @type {FunctionFigures[]} */ (rows.filter((row, fn) => row && (!marks || marks[fn])));
}

/** @param {number} step 1 for the next lighter match, or -1 */
function selectNextMatch(step) {
	const rows = matchingFunctions().sort((a, b) => Math.abs(b.total) - Math.abs(a.total));
	const current = rows.findIndex((row) => row.fn === selectedFunction());
	const next = rows.at(current < 0 ? 0 : (current + step) % rows.length);
	if (!next) return;
	if (state.view !== "flame" || !flame.goTo(next.fn))
		update({ function: functionKey(next.fn) }, "detail");
}
