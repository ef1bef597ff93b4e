// Threads, alone and by name: what the picker and the timeline offer.

class Track {
	/**
	 * @param {string} key for the address bar; empty for all threads
	 * @param {string} label
	 * @param {number[]} threads those that have samples
	 * @param {Float64Array} weights by thread, over the whole recording
	 * @param {() => Track[]} split
	 */
	constructor(key, label, threads, weights, split) {
		this.key = key;
		this.label = label;
		this.threads = threads;
		this.weight = threads.reduce((sum, thread) => sum + weights[thread], 0);
		/** By weight. There may be thousands, so they are made only when asked for. */
		this.children = memo(() =>
			threads.length > 1 ? split().sort((a, b) => b.weight - a.weight) : [],
		);
	}
}

class Threads {
	/** @param {Facts} facts */
	constructor({ threads, summary }) {
		const { name, pid, tid } = threads;
		this.table = threads;
		this.count = name.length;
		/** @type {Map<string, number[]>} */
		const byName = new Map([...new Set(name)].sort().map((text) => [text, []]));
		name.forEach((text, thread) => byName.get(text)?.push(thread));
		this.groups = [...byName].map(([text, members]) => ({
			key: encodeURIComponent(text) || "/",
			name: shownName(text),
			members: members.sort((a, b) => tid[a] - tid[b]),
		}));
		// The outermost frame of folded stacks is read as a thread's name, though it may be none.
		this.canBeFrames = byName.size > 1 || (summary.format === "folded" && Boolean(name[0]));
		// The names of different programs mean more than those of one program's threads.
		this.startAsFrames = this.canBeFrames && pid.some((id) => id < 0 || id !== pid[0]);
		this.tracks = memo((/** @type {Measure} */ measure) => this.makeTracks(measure));
		this.chosen = memo((/** @type {string} */ keys) => this.choose(keys));
	}

	/** @type {(nameKey: string, thread: number) => string} */
	keyOf(nameKey, thread) {
		return `${nameKey}/${this.table.pid[thread]}/${this.table.tid[thread]}`;
	}

	/** @type {(name: string, threads: number[]) => string} */
	labelOf(name, threads) {
		if (threads.length > 1) return `${name} ×${threads.length}`;
		const [pid, tid] = [this.table.pid[threads[0]], this.table.tid[threads[0]]];
		return pid < 0 && tid < 0 ? name : `${name} ${tid < 0 ? pid : tid}`;
	}

	/**
	 * @param {Measure} measure
	 * @returns {Track} that of all threads, with a child for each name
	 */
	makeTracks(measure) {
		const weights = new Float64Array(this.count);
		weighThreads(measure, weights);
		if (profile.base) weighThreads(profile.base, weights);

		/** @type {(key: string, name: string, threads: number[]) => Track} */
		const makeTrack = (key, name, threads) =>
			new Track(key, this.labelOf(name, threads), threads, weights, () =>
				threads.map((thread) => makeTrack(this.keyOf(key, thread), name, [thread])),
			);
		const names = this.groups
			.map(({ key, name, members }) =>
				makeTrack(
					key,
					name,
					members.filter((i) => weights[i]),
				),
			)
			.filter(({ weight }) => weight);
		if (names.length === 1) return Object.assign(names[0], { key: "" });
		const all = /** @type {number[]} */ ([]);
		for (let thread = 0; thread < this.count; thread++) if (weights[thread]) all.push(thread);
		return new Track("", "All threads", all, weights, () => names);
	}

	/** @param {string} keys of tracks, separated by commas */
	choose(keys) {
		const wanted = new Set(keys.split(","));
		const chosen = new Uint8Array(this.count);
		for (const { key, members } of this.groups) {
			if (!keys.includes(key)) continue;
			for (const thread of members)
				chosen[thread] = Number(wanted.has(key) || wanted.has(this.keyOf(key, thread)));
		}
		return chosen.includes(1) ? chosen : chosen.fill(1);
	}
}

/** @type {(measure: Measure, sums: Float64Array) => void} */
function weighThreads({ samples: { thread }, weights }, sums) {
	for (let i = 0; i < weights.length; i++) sums[thread[i]] += Math.abs(weights[i]);
}
