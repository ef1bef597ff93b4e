// The trust report, and what is known of the recording. It is of all samples, not the selection.

/** @type {Record<string, string>} */
const STATUS_WORDS = {
	ok: "ok",
	"no-debug-info": "no debug info",
	"no-symbols": "stripped",
	missing: "missing",
	mismatch: "not the recorded file",
};

/** @type {(title: string, ...content: Node[]) => HTMLElement} */
function card(title, ...content) {
	return element("section", "card", element("h2", "", title), ...content);
}

/** @type {(className: string, rows: (Node | string)[][]) => HTMLElement} */
function plainTable(className, rows) {
	const table = element("table", className);
	for (const cells of rows)
		table.append(element("tr", "", ...cells.map((cell) => element("td", "", cell))));
	return table;
}

/** @param {string} status */
function statusBadge(status) {
	return element("span", `badge ${status}`, STATUS_WORDS[status]);
}

/** Those that have a stack and reach their thread's first function, of those that have one. */
function completeShare() {
	const { samples, complete, stackless } = profile.facts.trust;
	return formatShare(complete - stackless, samples - stackless);
}

/** A few words for the top of the page, and whether they are bad news. */
function trustHeadline() {
	const { samples, complete, unverified, stackless, suspect, lost, gaps, warnings } =
		profile.facts.trust;
	const nameless = gaps.samples.reduce((most, count) => Math.max(most, count), 0);
	const parts = [formatCount(samples, "sample")];
	const verb = unverified > stackless ? "seem" : "are";
	if (suspect > samples / 20) parts.push(`${formatShare(suspect, samples)} of stacks stray`);
	else if (completeShare()) parts.push(`${completeShare()} of stacks ${verb} complete`);
	if (lost) parts.push(`${GROUPED.format(lost)} lost`);
	const isPoor = Math.max(samples - complete, suspect, lost, nameless) > Math.abs(samples) / 20;
	return { text: parts.join(" · "), isPoor: isPoor || warnings.length > 0 };
}

function stacksCard() {
	const { trust } = profile.facts;
	/** @type {(count: number, text: string) => string[][]} */
	const line = (count, text) =>
		count ? [[formatShare(count, trust.samples), GROUPED.format(count), text]] : [];
	const tiles = [
		[GROUPED.format(trust.samples), "samples"],
		[GROUPED.format(trust.lost), "lost"],
		[
			completeShare() || "–",
			`of stacks ${trust.unverified > trust.stackless ? "seem" : "are"} complete`,
		],
		...(trust.stitched ? [[formatShare(trust.stitched, trust.samples), "stitched"]] : []),
		...(trust.throttled ? [[GROUPED.format(trust.throttled), "times throttled"]] : []),
	].map(([figure, caption]) => element("div", "", element("b", "", figure), caption));
	const { cause, object, samples } = trust.stops;
	const findings = [
		...samples.flatMap((count, i) => line(count, `stop ${cause[i]}${object[i]}`)),
		...line(trust.suspect, "stray outside all known code, as they do without frame pointers"),
		...line(trust.unverified - trust.stackless, "are complete only as far as can be told"),
		...line(trust.stackless, "were recorded without a stack"),
	];
	const notes = trust.warnings.map((warning) => `Warning: ${warning}`);
	if (trust.advice) notes.push(`To mend the largest loss, ${trust.advice}`);
	return card(
		"Stacks",
		element("div", "tiles", ...tiles),
		plainTable("counts", findings),
		...notes.map((note) => element("p", "note", note)),
	);
}

function namesCard() {
	const { gaps, samples } = profile.facts.trust;
	const rows = gaps.object.map((path, i) => [
		formatShare(gaps.samples[i], samples),
		GROUPED.format(gaps.samples[i]),
		path,
		statusBadge(gaps.status[i]),
	]);
	return card(
		"Samples that lack names",
		rows.length ? plainTable("counts", rows) : new Text("None"),
	);
}

function objectsCard() {
	const { objects, trust } = profile.facts;
	const rows = objects.path.map((path, i) => [
		formatShare(objects.samples[i], trust.samples),
		GROUPED.format(objects.samples[i]),
		path,
		element("code", "", objects.buildId[i].slice(0, 12)),
		statusBadge(objects.status[i]),
	]);
	return card("Binaries", rows.length ? plainTable("counts", rows) : new Text("None are known"));
}

class TrustView {
	element = byId("trust");

	render() {
		if (this.element.firstChild) return;
		const { summary, startUnixMs } = profile.facts;
		const started = startUnixMs > 0 ? new Date(startUnixMs).toUTCString() : "";
		const known = Object.entries({ ...summary, started }).filter(([, text]) => text);
		const recording = card("Recording", plainTable("fields", known));
		this.element.append(stacksCard(), namesCard(), recording, objectsCard());
	}
}
