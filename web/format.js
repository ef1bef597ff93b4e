// Numbers and names as people read them.

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const SCALES = [
	{
		step: 1000,
		units: ["nanoseconds", "microseconds", "milliseconds", "seconds"],
		symbols: ["ns", "µs", "ms", "s"],
	},
	{
		step: 1024,
		units: ["bytes", "kilobytes", "megabytes", "gigabytes", "terabytes"],
		symbols: ["B", "KiB", "MiB", "GiB", "TiB"],
	},
];

/** @type {(weight: number, unit: string) => string} */
function formatWeight(weight, unit) {
	const scale = SCALES.find(({ units }) => units.includes(unit));
	if (!scale || !weight) return GROUPED.format(weight || 0);
	const given = scale.units.indexOf(unit);
	let level = given;
	for (; level + 1 < scale.units.length && Math.abs(weight) >= scale.step; level++)
		weight /= scale.step;
	return `${weight.toFixed(level > given ? 2 : 0)} ${scale.symbols[level]}`;
}

/** @type {(change: number, unit: string) => string} */
function formatChange(change, unit) {
	return (change > 0 ? "+" : "") + formatWeight(change, unit);
}

/** @type {(part: number, whole: number) => string} */
function formatShare(part, whole) {
	if (!whole) return "";
	const percent = (100 * part) / whole;
	if (percent > 0 && percent < 0.05) return "<0.1%";
	return `${(part < whole ? Math.min(percent, 99.9) : percent).toFixed(1)}%`;
}

/** @type {(now: number, base: number) => string} */
function formatGrowth(now, base) {
	if (now === base) return "";
	if (!base || !now) return base ? "gone" : "new";
	const percent = (100 * (now - base)) / Math.abs(base);
	return `${percent > 0 ? "+" : ""}${percent.toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

/**
 * A moment in seconds, with the digits that tell it from one a step away. Both are microseconds.
 * @type {(time: number, step: number) => string}
 */
function formatMoment(time, step) {
	return `${(time / 1e6).toFixed(clamp(Math.ceil(6 - Math.log10(step) - 1e-9), 0, 6))} s`;
}

/** @type {(count: number, noun: string) => string} */
function formatCount(count, noun) {
	return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf("/") + 1);
}

/** A control character would be invisible, or break the line. @param {string} name */
function shownName(name) {
	return (name || "[unnamed]").replace(
		/\p{Cc}/gu,
		(control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`,
	);
}
