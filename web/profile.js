// The profile, as src/export/html_facts.c and html_samples.c write it. Times are microseconds
// from the first sample.

/**
 * @typedef {object} Trust
 * @property {number} samples
 * @property {number} complete
 * @property {number} stitched
 * @property {number} unverified
 * @property {number} suspect
 * @property {number} stackless
 * @property {number} lost
 * @property {number} throttled
 * @property {string} advice
 * @property {string[]} warnings
 * @property {{cause: string[], object: string[], samples: number[]}} stops
 * @property {{object: string[], status: string[], samples: number[]}} gaps
 */

/**
 * Tables are columns. A site is a line of a function; objects and files are positions in paths.
 * @typedef {object} Facts
 * @property {string} title
 * @property {boolean} isComparison
 * @property {boolean} isWall
 * @property {boolean} bySamples
 * @property {number} mainEvent
 * @property {number} stackCount
 * @property {number} startUnixMs
 * @property {Record<string, string>} summary
 * @property {{name: string[], unit: string[], countType: string[],
 *             rows: number[], untimed: number[]}} events
 * @property {{name: string[], short: string[], object: number[], file: number[],
 *             kind: number[]}} functions
 * @property {{function: number[], file: number[], line: number[], source: number[]}} sites
 * @property {{name: string[], pid: number[], tid: number[]}} threads
 * @property {{path: string[], buildId: string[], status: string[], samples: number[]}} objects
 * @property {string[]} paths
 * @property {{text: string[], note: string[]}} sources only with --source
 * @property {Trust} trust
 */

/**
 * One event's samples, in order of time. Those that have none come first.
 * @typedef {object} Samples
 * @property {number} untimed
 * @property {Float64Array} time
 * @property {Uint32Array} stack
 * @property {Uint32Array} thread
 * @property {Float64Array} period
 * @property {Float64Array} count
 */

/**
 * A sample type: something to weigh the stacks by.
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} unit
 * @property {Samples} samples
 * @property {Float64Array} weights
 */

// As enum pm_frame_kind.
const [NATIVE, KERNEL, GENERATED, OTHER, THREAD] = [0, 1, 2, 3, 4];

/** Reads columns of variable-length numbers, one after the other. */
class ColumnReader {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	/**
	 * Each number is a byte with its sign and six bits, and then bytes of seven bits. A column
	 * starts with how many numbers it has; the last one fills the rest.
	 * @template {Float64Array | Uint32Array} Column
	 * @param {Column} column
	 */
	fill(column) {
		const stored = this.next();
		for (let i = 0; i < stored; i++) column[i] = this.next();
		if (stored) column.fill(column[stored - 1], stored);
		return column;
	}

	next() {
		const first = this.bytes[this.at++];
		let size = (first & 0x7f) >> 1;
		for (let byte = first, scale = 64; byte & 0x80; scale *= 128) {
			byte = this.bytes[this.at++];
			size += (byte & 0x7f) * scale;
		}
		return first & 1 ? -size - 1 : size;
	}

	/** @type {(rows: number, untimed: number) => Samples} */
	samples(rows, untimed) {
		const time = this.fill(new Float64Array(rows));
		for (let i = 1; i < rows; i++) time[i] += time[i - 1];
		return {
			untimed,
			time,
			stack: this.fill(new Uint32Array(rows)),
			thread: this.fill(new Uint32Array(rows)),
			period: this.fill(new Float64Array(rows)),
			count: this.fill(new Float64Array(rows)),
		};
	}
}

/** @param {string} base64 */
async function unpack(base64) {
	const text = atob(base64);
	const packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("deflate"));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Short keys for the address bar, which stay the same when the page is made again.
 * @param {Facts} facts
 */
function keyFunctions({ functions, paths }) {
	/** @type {Map<string, number>} */
	const byKey = new Map();
	const hashes = functions.name.map((name, fn) => {
		const text = name + baseName(paths[functions.object[fn]]);
		let hash = 0x811c9dc5;
		for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193);
		for (hash >>>= 2; byKey.has(hash.toString(36));) hash++;
		byKey.set(hash.toString(36), fn);
		return hash;
	});
	return { byKey, hashes };
}

class Profile {
	/**
	 * @param {Facts} facts
	 * @param {ColumnReader} reader
	 */
	constructor(facts, reader) {
		const { events, functions } = facts;
		this.facts = facts;
		this.keys = keyFunctions(facts);
		this.names = functions.name.map(shownName);
		/** Without arguments and template arguments. */
		this.shortNames = functions.short.map((name, fn) => (name ? shownName(name) : this.names[fn]));
		this.stacks = new Stacks(facts, reader);
		this.threads = new Threads(facts);
		this.samples = events.rows.map((rows, i) => reader.samples(rows, events.untimed[i]));
		this.duration = this.samples.reduce((end, samples) => Math.max(end, this.endOf(samples)), 0);

		const { isComparison, mainEvent } = facts;
		/** What a comparison sets its measure against. */
		this.base = isComparison ? this.measuresOf(0)[0] : undefined;
		this.defaultMeasure = this.measuresOf(isComparison ? 1 : mainEvent)[0];
		this.measures = isComparison
			? [this.defaultMeasure]
			: events.rows.flatMap((rows, i) => (rows || i === mainEvent ? this.measuresOf(i) : []));
	}

	/** @param {Samples} samples */
	endOf({ untimed, time, period }) {
		let end = untimed < time.length ? time[time.length - 1] + 1 : 0;
		for (let i = untimed; this.facts.isWall && i < time.length; i++)
			end = Math.max(end, Math.ceil(time[i] + period[i] / 1000));
		return end;
	}

	/**
	 * An event's period and its count of samples, with the one that --weight chose first.
	 * @param {number} event
	 * @returns {Measure[]}
	 */
	measuresOf(event) {
		const { events, bySamples, summary } = this.facts;
		const [name, unit, samples] = [events.name[event], events.unit[event], this.samples[event]];
		const byPeriod = { name, unit, samples, weights: samples.period };
		const isFromPprof = summary.format === "pprof";
		const countName = isFromPprof ? events.countType[event] : "";
		const byCount = {
			name: countName || `${name} samples`,
			unit: countName ? "count" : "samples",
			samples,
			weights: samples.count,
		};
		if (bySamples) return [byCount, byPeriod];
		const differs = samples.count.some((count, i) => count !== samples.period[i]);
		const isCounted = countName || !isFromPprof;
		return differs && isCounted ? [byPeriod, byCount] : [byPeriod];
	}

	/** @param {number} fn */
	keyOf(fn) {
		return this.keys.hashes[fn].toString(36);
	}

	/** @param {number} fn */
	objectOf(fn) {
		return this.facts.paths[this.facts.functions.object[fn]];
	}

	/** @param {number} fn */
	fileOf(fn) {
		return this.facts.paths[this.facts.functions.file[fn]];
	}
}

/** @type {Profile} */
let profile;

async function loadProfile() {
	const unpacking = unpack(byId("samples").textContent ?? "");
	const facts = JSON.parse(byId("facts").textContent ?? "");
	profile = new Profile(facts, new ColumnReader(await unpacking));
}
