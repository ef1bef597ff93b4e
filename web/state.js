// What the page shows. It all lies in the address after "#", so a view can be shared or reloaded.

const DEFAULT_STATE = {
	view: "flame",
	type: "", // a measure's name
	threads: "", // keys of tracks
	time: "", // "FROM,TO" in seconds from the first sample
	span: "", // the same, for what the timeline shows
	panel: "timeline",
	search: "",
	zoom: "", // keys of functions, from the root
	function: "",
	details: "1",
	invert: "",
	names: "", // whether thread names are frames: "0", "1", or as suits the profile
	swap: "",
	sort: "",
	theme: "",
};

/** @typedef {typeof DEFAULT_STATE} State */
/** @typedef {{from: number, to: number}} Span up to but without to */

const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULT_STATE));

// Browsers refuse more than about 100 changes of the address in 30 seconds.
const ADDRESS_WRITES = 60;
const ADDRESS_PERIOD_MS = 30000;
const ADDRESS_DELAY_MS = 800;

const state = { ...DEFAULT_STATE };
/** @type {number[]} */
let recentWrites = [];
let pendingWrite = 0;

function readAddress() {
	clearTimeout(pendingWrite);
	const given = new URLSearchParams(location.hash.slice(1));
	for (const key of STATE_KEYS) state[key] = given.get(key) ?? DEFAULT_STATE[key];
}

/** @param {boolean} isStep */
function writeAddress(isStep) {
	const changed = STATE_KEYS.filter((key) => state[key] !== DEFAULT_STATE[key]);
	const query = new URLSearchParams(changed.map((key) => [key, state[key]]));
	const fragment = query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/");
	const write = () => history[isStep ? "pushState" : "replaceState"](null, "", `#${fragment}`);
	clearTimeout(pendingWrite);
	if (fragment === location.hash.slice(1)) return;
	recentWrites = recentWrites.filter((time) => time > performance.now() - ADDRESS_PERIOD_MS);
	if (recentWrites.length >= ADDRESS_WRITES) {
		pendingWrite = setTimeout(write, ADDRESS_DELAY_MS);
	} else {
		recentWrites.push(performance.now());
		write();
	}
}

/**
 * A step is one that the browser's Back undoes, and a draft leaves the address alone.
 * @param {Partial<State>} changes
 * @param {"step" | "detail" | "draft"} kind
 */
function update(changes, kind = "step") {
	Object.assign(state, changes);
	if (kind !== "draft") writeAddress(kind === "step");
	render();
}

/** @param {string} text */
function parseSpan(text) {
	const [from, to] = text.split(",").map((seconds) => Math.round(Number(seconds) * 1e6));
	const span = { from: Math.max(from, 0), to: Math.min(to, profile.duration) };
	return span.from < span.to ? span : undefined;
}

/** @param {Span} span */
function formatSpan({ from, to }) {
	return `${Math.round(from) / 1e6},${Math.round(to) / 1e6}`;
}

/** @returns {Span} */
function shownSpan() {
	return parseSpan(state.span) ?? { from: 0, to: profile.duration };
}

const findMeasure = memo(
	(/** @type {string} */ name) =>
		profile.measures.find((measure) => measure.name === name) ?? profile.defaultMeasure,
);

function currentMeasure() {
	return findMeasure(state.type);
}

function showsThreadNames() {
	return state.names ? state.names === "1" : profile.threads.startAsFrames;
}

function selectedFunction() {
	return profile.keys.byKey.get(state.function);
}

/** @param {number} fn or ROOT for none */
function functionKey(fn) {
	return fn === ROOT ? "" : profile.keyOf(fn);
}
