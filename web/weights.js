// What each stack, function and line weighs in the selection.

/** @typedef {{self: Float64Array, total: Float64Array}} Tally by stack */

/** The figures of a row or frame. Those of the base are 0 outside a comparison. */
class Figures {
	self = 0;
	total = 0;
	baseSelf = 0;
	baseTotal = 0;

	/**
	 * @param {Weights} weights
	 * @param {number} stack
	 * @param {number} isOutermost whether its total counts
	 */
	add({ now, base }, stack, isOutermost) {
		this.self += now.self[stack];
		this.baseSelf += base.self[stack];
		if (!isOutermost) return;
		this.total += now.total[stack];
		this.baseTotal += base.total[stack];
	}
}

class FunctionFigures extends Figures {
	/** @param {number} fn */
	constructor(fn) {
		super();
		this.fn = fn;
	}
}

class Weights {
	/**
	 * @param {Float64Array} now by stack
	 * @param {Float64Array | undefined} base
	 * @param {boolean} sizedByBase
	 */
	constructor(now, base, sizedByBase) {
		this.now = addUp(now);
		this.base = base ? addUp(base) : zeroTally();
		this.sizedByBase = sizedByBase;
		const sized = sizedByBase ? this.base : this.now;
		/** A difference of two profiles has negative weights, which take room like any other. */
		this.isSigned = hasNegative(sized.self);
		this.size = this.isSigned ? addUp(sized.self.map(Math.abs)) : sized;
		/** What shares are of. */
		this.whole = this.isSigned ? this.size.total[0] : this.now.total[0];
		this.functions = memo(() => this.addUpFunctions());
	}

	/** @param {number} stack */
	has(stack) {
		return this.size.total[stack] || this.base.total[stack] || this.now.total[stack];
	}

	/** @returns {(FunctionFigures | undefined)[]} by function */
	addUpFunctions() {
		const { count, fn, isFirstCall } = profile.stacks;
		const rows = new Array(profile.names.length).fill(undefined);
		for (let stack = 1; stack < count; stack++)
			if (this.has(stack))
				(rows[fn[stack]] ??= new FunctionFigures(fn[stack])).add(this, stack, isFirstCall[stack]);
		return rows;
	}

	/**
	 * The weights of only those stacks that pass through a marked function.
	 * @param {Uint8Array} marks
	 */
	through(marks) {
		const { count, parent, fn } = profile.stacks;
		const passes = new Uint8Array(count);
		for (let stack = 1; stack < count; stack++)
			passes[stack] = passes[parent[stack]] | marks[fn[stack]];
		/** @param {Tally} tally */
		const keep = ({ self }) => {
			const kept = new Float64Array(count);
			for (let stack = 1; stack < count; stack++) if (passes[stack]) kept[stack] = self[stack];
			return kept;
		};
		return new Weights(keep(this.now), profile.base && keep(this.base), this.sizedByBase);
	}
}

/** @param {Float64Array} values */
function hasNegative(values) {
	for (let i = 0; i < values.length; i++) if (values[i] < 0) return true;
	return false;
}

/** @type {(self: Float64Array) => Tally} */
function addUp(self) {
	const { parent } = profile.stacks;
	const total = self.slice();
	for (let stack = total.length - 1; stack > 0; stack--) total[parent[stack]] += total[stack];
	return { self, total };
}

const zeroTally = memo(() => addUp(new Float64Array(profile.stacks.count)));

/**
 * The position of the first sample at or after a time.
 * @type {(samples: Samples, time: number) => number}
 */
function firstSampleFrom(samples, time) {
	let [low, high] = [samples.untimed, samples.time.length];
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (samples.time[middle] < time) low = middle + 1;
		else high = middle;
	}
	return low;
}

/**
 * @param {Measure} measure
 * @param {Uint8Array} chosen by thread
 * @param {Span | undefined} span
 */
function weighStacks({ samples, weights }, chosen, span) {
	const { stack, thread, time, period } = samples;
	const self = new Float64Array(profile.stacks.count);
	const end = span ? firstSampleFrom(samples, span.to) : weights.length;
	if (span && profile.facts.isWall) {
		// A row is an interval, of which only a part may be selected.
		for (let i = samples.untimed; i < end; i++) {
			const length = period[i] / 1000;
			const overlap = Math.min(time[i] + length, span.to) - Math.max(time[i], span.from);
			if (overlap > 0 && chosen[thread[i]]) self[stack[i]] += (weights[i] * overlap) / length;
		}
	} else {
		for (let i = span ? firstSampleFrom(samples, span.from) : 0; i < end; i++)
			if (chosen[thread[i]]) self[stack[i]] += weights[i];
	}
	return self;
}

const weigh = memo(
	/** @type {(measure: Measure, chosen: Uint8Array, time: string, swap: string) => Weights} */
	(measure, chosen, time, swap) => {
		const base = profile.base && weighStacks(profile.base, chosen, undefined);
		return new Weights(weighStacks(measure, chosen, parseSpan(time)), base, !!(base && swap));
	},
);

function selectedWeights() {
	return weigh(currentMeasure(), profile.threads.chosen(state.threads), state.time, state.swap);
}
