// Starts the page, and draws it after each change of state.

/** @typedef {Record<string, {element: HTMLElement, render(): void}>} Tabs by the element's id */

const flame = new FlameView();
/** @type {Tabs} */ const views = {
	flame,
	tree: new TreeView("tree", false),
	inverted: new TreeView("inverted", true),
	functions: new TableView(),
	trust: new TrustView(),
};
/** @type {Tabs} */
const panels = { timeline: new Timeline(), heatmap: new HeatMap() };
const details = new Details();

/** @type {(tabs: Tabs, key: "view" | "panel") => void} */
function showTab(tabs, key) {
	if (!Object.hasOwn(tabs, state[key]) || byId(`${state[key]}-tab`).hidden)
		state[key] = DEFAULT_STATE[key];
	for (const [id, tab] of Object.entries(tabs)) {
		tab.element.hidden = id !== state[key];
		byId(`${id}-tab`).ariaSelected = String(id === state[key]);
	}
}

function render() {
	// All that changes the layout comes before anything that measures it.
	document.documentElement.dataset.theme = isDark() ? "dark" : "light";
	showTab(views, "view");
	showTab(panels, "panel");
	const fn = state.details === "1" && state.view !== "trust" ? selectedFunction() : undefined;
	details.element.hidden = fn === undefined;
	byId("time").hidden = !profile.duration;
	renderControls();

	if (profile.duration) panels[state.panel].render();
	views[state.view].render();
	if (fn !== undefined) details.render(fn);
}

async function start() {
	await loadProfile();

	readAddress();
	setUpControls();
	byId("app").hidden = false;
	render();
	addEventListener("popstate", () => {
		readAddress();
		render();
	});
	DARK_PREFERRED.addEventListener("change", render);
	byId(state.view).focus();
	performance.mark("drawn");
}

start().catch((error) => {
	document.body.textContent = `This page is damaged, or the browser too old for it: ${error}`;
	throw error;
});
