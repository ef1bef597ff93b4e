// The pickers, buttons and keys around the views.

// A longer list makes the picker slow. The timeline has them all.
const MOST_THREAD_OPTIONS = 200;

/** @param {string} id */
const selectById = (id) => /** @type {HTMLSelectElement} */ (byId(id));
/** @param {string} id */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** The recorded program rather than perf's whole command line. */
function pageTitle() {
	const { title, summary, objects } = profile.facts;
	const program = summary.command.match(/ -- (.+)/s)?.[1];
	const all = profile.threads.tracks(currentMeasure());
	const name = profile.facts.threads.name[(all.children()[0] ?? all).threads[0]];
	return (
		title || program || summary.command || name || baseName(objects.path[0] ?? "") || "Profile"
	);
}

/** Lists the threads that have samples of an event. @type {(samples: Samples) => HTMLOptionElement} */
const fillThreadPicker = memo(() => {
	const all = profile.threads.tracks(currentMeasure());
	const names = all.children().slice(0, MOST_THREAD_OPTIONS);
	const room = MOST_THREAD_OPTIONS - names.length;
	const threads = names.flatMap((name) => name.children().slice(0, room));
	const listed = new Set(threads.sort((a, b) => b.weight - a.weight).slice(0, room));
	const options = names.flatMap((name) => [
		new Option(name.label, name.key),
		...name
			.children()
			.filter((thread) => listed.has(thread))
			.map((thread) => new Option(`\u2003${thread.label}`, thread.key)),
	]);
	const other = new Option("", "other");
	other.hidden = true;
	selectById("threads").replaceChildren(new Option("All threads", ""), ...options, other);
	return other;
});

function renderPickers() {
	const all = profile.threads.tracks(currentMeasure());
	const picker = selectById("threads");
	const other = fillThreadPicker(currentMeasure().samples);
	picker.hidden = all.threads.length < 2 && !state.threads;
	picker.value = state.threads;
	if (picker.selectedIndex < 0) {
		const count = profile.threads.chosen(state.threads).reduce((sum, one) => sum + one, 0);
		other.text = formatCount(count, "thread");
		other.selected = true;
	}
	selectById("type").value = currentMeasure().name;
}

function renderSummary() {
	const { unit, name } = currentMeasure();
	const { now, base, whole } = selectedWeights();
	/** @param {number} weight */
	const format = (weight) => formatWeight(weight, unit);
	const [total, baseTotal] = [now.total[0], base.total[0]];
	byId("total").textContent = profile.base
		? `${format(baseTotal)} → ${format(total)}  ${formatGrowth(total, baseTotal)}`
		: `${format(total)} ${name}`;
	byId("nothing").hidden = Boolean(selectedWeights().has(0)) || state.view === "trust";
	byId("nothing").textContent = currentMeasure().weights.length
		? "The selection has no samples."
		: "This profile has no samples.";

	const matches = state.search ? matchingFunctions().length : 0;
	const share = matches ? formatShare(matchingWeights().now.total[0], whole) : "";
	const found = matches ? `${formatCount(matches, "function")} · ${share}` : "no match";
	byId("matches").textContent = state.search ? found : "";
	byId("legend").replaceChildren(
		...legend().map(([color, meaning]) => element("span", "", swatch(color), meaning)),
	);
}

function renderTimeControls() {
	const span = parseSpan(state.time);
	byId("range").textContent = "Drag to select a time";
	if (span) {
		const length = span.to - span.from;
		const moments = [span.from, span.to].map((time) => formatMoment(time, length / 100));
		byId("range").textContent = `${moments.join(" – ")} (${formatWeight(length, "microseconds")})`;
	}
	byId("range").classList.toggle("chosen", Boolean(span));
	byId("clear-time").hidden = !span;
	byId("zoom-time").hidden = !span || state.span === state.time;
	byId("whole-time").hidden = !parseSpan(state.span);
}

function renderControls() {
	renderPickers();
	renderSummary();
	renderTimeControls();
	if (inputById("search").value !== state.search) inputById("search").value = state.search;
	byId("reset-zoom").hidden = state.view !== "flame" || !state.zoom;
	byId("invert").hidden = state.view !== "flame";
	byId("swap").hidden = state.view !== "flame" || !profile.base;
	byId("show-details").hidden = !state.function || state.details === "1";
	byId("invert").ariaPressed = String(state.invert === "1");
	byId("swap").ariaPressed = String(state.swap === "1");
	byId("names").ariaPressed = String(showsThreadNames());
}

/** Undoes the innermost choice that is in force. */
function stepBack() {
	/** @type {(keyof State)[]} */
	const choices = ["search", "zoom", "function", "time", "span", "threads"];
	const key = choices.find((choice) => state[choice]);
	if (key) update({ [key]: "" });
}

/** @type {Record<string, () => void>} by the id of a button */
const ACTIONS = {
	invert: () => update({ invert: state.invert ? "" : "1", zoom: "" }),
	names: () => update({ names: showsThreadNames() ? "0" : "1", zoom: "" }),
	swap: () => update({ swap: state.swap || !profile.base ? "" : "1" }),
	theme: () => update({ theme: isDark() ? "light" : "dark" }, "detail"),
	help: () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal(),
	verdict: () => update({ view: "trust" }),
	"reset-zoom": () => update({ zoom: "" }),
	"show-details": () => update({ details: state.details ? "" : "1" }, "detail"),
	"clear-time": () => update({ time: "" }),
	"zoom-time": () => update({ span: state.time }),
	"whole-time": () => update({ span: "" }),
};

/** @param {string} view */
function goToView(view) {
	update({ view });
	byId(view).focus();
}

function listenToKeys() {
	const search = inputById("search");
	search.addEventListener("keydown", (event) =>
		handleKey(event, {
			Enter: () => selectNextMatch(event.shiftKey ? -1 : 1),
			ArrowDown: () => byId(state.view).focus(),
			Escape: () => {
				update({ search: "" }, "detail");
				byId(state.view).focus();
			},
		}),
	);
	document.addEventListener("keydown", (event) => {
		if (/** @type {Element} */ (event.target).closest("input, select, dialog")) return;
		handleKey(event, {
			...Object.fromEntries(Object.keys(views).map((view, i) => [i + 1, () => goToView(view)])),
			"/": () => search.select(),
			"?": ACTIONS.help,
			0: ACTIONS["reset-zoom"],
			i: ACTIONS.invert,
			n: ACTIONS.names,
			s: ACTIONS.swap,
			c: ACTIONS["show-details"],
			d: ACTIONS.theme,
			t: () => byId(state.panel).focus(),
			h: () => update({ panel: state.panel === "heatmap" ? "timeline" : "heatmap" }),
			Escape: stepBack,
		});
	});
}

function setUpControls() {
	const title = shownName(pageTitle());
	document.title = `${title} – perfmill`;
	byId("title").textContent = byId("title").title = title;
	const { text, isPoor } = trustHeadline();
	byId("verdict").textContent = text;
	byId("verdict").classList.toggle("poor", isPoor);
	byId("app").classList.toggle("comparison", Boolean(profile.base));
	// A comparison has the stacks of many recordings, but not their reports.
	byId("verdict").hidden = byId("trust-tab").hidden = Boolean(profile.base);
	byId("names").hidden = !profile.threads.canBeFrames;

	const [type, threads, search] = [selectById("type"), selectById("threads"), inputById("search")];
	type.append(...profile.measures.map(({ name }) => new Option(name, name)));
	type.hidden = profile.measures.length < 2;
	type.addEventListener("change", () => update({ type: type.value }));
	threads.addEventListener("change", () => update({ threads: threads.value }));
	search.addEventListener("input", () => update({ search: search.value }, "detail"));
	for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
	for (const view of Object.keys(views))
		byId(`${view}-tab`).addEventListener("click", () => goToView(view));
	for (const panel of Object.keys(panels))
		byId(`${panel}-tab`).addEventListener("click", () => update({ panel }));
	listenToKeys();
}
