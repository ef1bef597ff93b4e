// The colours of code. A function has its binary's hue, varied a little by its name.

const KERNEL_HUE = 58;
const GENERATED_HUE = 145;
const OBJECT_HUES = [250, 185, 305, 355, 215, 280, 120];
const GROWTH_HUE = 25;
const SAVING_HUE = 250;
const STATE_HUES = [150, 92, 20];

const DARK_PREFERRED = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
	return state.theme ? state.theme === "dark" : DARK_PREFERRED.matches;
}

/**
 * A colour that text can be read on.
 * @param {number} hue
 * @param {number} strength 0 is grey and 1 usual
 * @param {number} shade from -1 to 1
 */
function tint(hue, strength = 1, shade = 0) {
	const lightness = isDark() ? 0.38 + 0.1 * strength : 0.9 - 0.065 * strength;
	const chroma = 0.008 + (isDark() ? 0.085 : 0.077) * strength;
	return `oklch(${(lightness + 0.022 * shade).toFixed(3)} ${chroma.toFixed(3)} ${hue.toFixed(0)})`;
}

/** By path, for the binaries of user code; those with most samples come first. */
const objectHues = memo(() => {
	const { functions, objects } = profile.facts;
	const native = new Set();
	functions.kind.forEach((kind, fn) => kind === NATIVE && native.add(profile.objectOf(fn)));
	const paths = [...new Set(objects.path)].filter((path) => native.has(path));
	return new Map(paths.map((path, i) => [path, OBJECT_HUES[i % OBJECT_HUES.length]]));
});

/** @param {number} fn */
function chooseColor(fn) {
	const kind = profile.facts.functions.kind[fn];
	const wallState = profile.facts.isWall ? WALL_STATES.indexOf(profile.names[fn]) : -1;
	if (wallState >= 0) return tint(STATE_HUES[wallState], 1.5);
	if (kind === THREAD || kind === OTHER) return tint(SAVING_HUE, kind === THREAD ? 0.15 : 0);
	const hash = profile.keys.hashes[fn];
	const [turn, shade] = [(hash % 9) / 4 - 1, ((hash >> 8) % 5) / 2 - 1];
	if (kind !== NATIVE)
		return tint((kind === KERNEL ? KERNEL_HUE : GENERATED_HUE) + 16 * turn, 1.05, shade);
	const hue = objectHues().get(profile.objectOf(fn));
	return hue === undefined ? tint(225 + 90 * turn, 0.9, shade) : tint(hue + 20 * turn, 0.9, shade);
}

/** @type {(dark: boolean) => string[]} */
const colorCache = memo(() => new Array(profile.names.length).fill(""));

/** @param {number} fn */
function colorOf(fn) {
	return fn === ROOT ? tint(SAVING_HUE, 0) : (colorCache(isDark())[fn] ||= chooseColor(fn));
}

/** @param {number} change from -1, all gone, to 1, all new */
function changeColor(change) {
	const strength = Math.round(16 * Math.abs(change) ** 0.7) / 16;
	return tint(change > 0 ? GROWTH_HUE : SAVING_HUE, 1.7 * strength);
}

/** Those of the timeline, by a stack's category. */
function categoryColors() {
	// Most threads are blocked most of the time, so that colour is faint.
	if (profile.facts.isWall) return STATE_HUES.map((hue, i) => tint(hue, [2, 1.4, 0.6][i]));
	const hues = [OBJECT_HUES[0], KERNEL_HUE, GENERATED_HUE];
	const lightness = isDark() ? 0.64 : 0.72;
	return [...hues.map((hue) => `oklch(${lightness} 0.125 ${hue})`), `oklch(${lightness} 0 0)`];
}

/** @param {number} heat from 0 to 1 */
function heatColor(heat) {
	const step = Math.round(heat ** 1.4 * 32) / 32;
	return isDark()
		? `oklch(${0.28 + 0.42 * step} ${0.03 + 0.1 * step} ${275 - 25 * step})`
		: `oklch(${0.95 - 0.37 * step} ${0.025 + 0.135 * step} ${215 + 40 * step})`;
}

/** @param {string} color */
function swatch(color) {
	const made = element("span", "swatch");
	made.style.background = color;
	return made;
}

/** @returns {[color: string, meaning: string][]} */
function legend() {
	if (profile.base || selectedWeights().isSigned)
		return [
			[changeColor(1), "more"],
			[changeColor(0), "same"],
			[changeColor(-1), "less"],
		];
	const { functions, isWall } = profile.facts;
	/** @type {[string, string][]} */
	const entries = isWall
		? WALL_STATES.map((name, i) => [tint(STATE_HUES[i], 1.5), name.slice(1, -1)])
		: [];
	for (const [path, hue] of [...objectHues()].slice(0, 4))
		entries.push([tint(hue), baseName(path)]);
	if (functions.kind.includes(KERNEL)) entries.push([tint(KERNEL_HUE), "kernel"]);
	if (functions.kind.includes(GENERATED)) entries.push([tint(GENERATED_HUE), "generated"]);
	return entries;
}
