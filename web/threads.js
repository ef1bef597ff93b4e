// Threads, alone and by name: what the picker and the timeline offer.

/**
 * @typedef {object} Track
 * @property {string} key for the address bar; empty for all threads
 * @property {string} label
 * @property {number[]} threads
 * @property {number} weight over the whole recording
 * @property {Track[]} children by weight; none if there would be only one
 */

class Threads {
	/** @param {Facts} facts */
	constructor({ threads, summary }) {
		this.table = threads;
		this.count = threads.name.length;
		this.nameKeys = threads.name.map((name) => encodeURIComponent(name) || "/");
		this.keys = this.nameKeys.map((key, i) => `${key}/${threads.pid[i]}/${threads.tid[i]}`);
		// The outermost frame of folded stacks is read as a thread's name, though it may be none.
		this.canBeFrames =
			new Set(threads.name).size > 1 || (summary.format === "folded" && Boolean(threads.name[0]));
		// The names of different programs mean more than those of one program's threads.
		this.startAsFrames =
			this.canBeFrames && threads.pid.some((pid) => pid < 0 || pid !== threads.pid[0]);
		this.labels = this.keys.map((_, thread) => this.labelOf(thread));
		this.tracks = memo((/** @type {Measure} */ measure) => this.makeTracks(measure));
		this.chosen = memo((/** @type {string} */ keys) => this.choose(keys));
	}

	/** @param {number} thread */
	labelOf(thread) {
		const { name, pid, tid } = this.table;
		const number = tid[thread] < 0 ? pid[thread] : tid[thread];
		return `${shownName(name[thread])}${number < 0 ? "" : ` ${number}`}`;
	}

	/**
	 * @param {Measure} measure
	 * @returns {Track} that of all threads, with a child for each name
	 */
	makeTracks(measure) {
		const weights = new Float64Array(this.count);
		weighThreads(measure, weights);
		if (profile.base) weighThreads(profile.base, weights);

		/** @type {Map<string, Track[]>} */
		const byName = new Map();
		weights.forEach((weight, thread) => {
			if (!weight) return;
			const [key, label] = [this.keys[thread], this.labels[thread]];
			const namesakes = byName.get(this.nameKeys[thread]) ?? [];
			namesakes.push({ key, label, threads: [thread], weight, children: [] });
			byName.set(this.nameKeys[thread], namesakes);
		});
		const names = [...byName]
			.sort(([a], [b]) => (a < b ? -1 : 1))
			.map(([key, tracks]) => {
				if (tracks.length === 1) return { ...tracks[0], key };
				tracks.sort((a, b) => this.table.tid[a.threads[0]] - this.table.tid[b.threads[0]]);
				const name = shownName(this.table.name[tracks[0].threads[0]]);
				return joinTracks(key, `${name} ×${tracks.length}`, tracks);
			});
		if (names.length === 1) return { ...names[0], key: "" };
		return joinTracks("", "All threads", names);
	}

	/** @param {string} keys of tracks, separated by commas */
	choose(keys) {
		const wanted = new Set(keys.split(","));
		const chosen = new Uint8Array(this.count);
		for (let i = 0; keys && i < this.count; i++)
			chosen[i] = Number(wanted.has(this.keys[i]) || wanted.has(this.nameKeys[i]));
		return chosen.includes(1) ? chosen : chosen.fill(1);
	}
}

/** @type {(measure: Measure, sums: Float64Array) => void} */
function weighThreads({ samples: { thread }, weights }, sums) {
	for (let i = 0; i < weights.length; i++) sums[thread[i]] += Math.abs(weights[i]);
}

/** @type {(key: string, label: string, children: Track[]) => Track} */
function joinTracks(key, label, children) {
	return {
		key,
		label,
		threads: children.flatMap((child) => child.threads),
		weight: children.reduce((sum, child) => sum + child.weight, 0),
		children: children.sort((a, b) => b.weight - a.weight),
	};
}
