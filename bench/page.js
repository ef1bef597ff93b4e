// Usage: node page.js PAGE.html
// Prints as JSON how long the page takes to draw and to answer each action. page.py runs this.
import { launch, visit } from "../tests/browser/chromium.js";

const browser = await launch();
const { page, faults } = await visit(browser, process.argv[2], {
	viewport: { width: 1920, height: 1080 },
});
const { mouse, keyboard } = page;
const session = await page.context().newCDPSession(page);
const results = {};

async function cpuMilliseconds(clock = "ThreadTime") {
	const { metrics } = await session.send("Performance.getMetrics");
	return 1000 * metrics.find(({ name }) => name === clock).value;
}

/** From an input event of this type to the end of the frame that follows it. */
async function measure(name, type, act) {
	await page.evaluate((awaited) => {
		window.answered = new Promise((resolve) => {
			const finish = ({ timeStamp }) =>
				requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
			addEventListener(awaited, finish, { once: true, capture: true });
		});
	}, type);
	const before = await cpuMilliseconds();
	await act();
	const elapsed = await page.evaluate(() => window.answered);
	results[name] = { elapsed, cpu: (await cpuMilliseconds()) - before };
}

const press = (name, key) => measure(name, "keydown", () => keyboard.press(key));

/** Puts the mouse at a fraction of an element's width, and some pixels from its top. */
async function pointAt(selector, across, down = 10) {
	const box = await page.locator(selector).first().boundingBox();
	const point = [box.x + box.width * across, box.y + down];
	await mouse.move(...point);
	return point;
}

async function click(name, ...place) {
	await pointAt(...place);
	await mouse.down();
	await measure(name, "click", () => mouse.up());
}

async function drag(name, selector) {
	const [x, y] = await pointAt(selector, 0.1, 30);
	await mouse.down();
	await measure(name, "pointermove", () => mouse.move(x + 1300, y));
	await mouse.up();
}

async function pickLast(name, id) {
	if (await page.isHidden(id)) return;
	await page.focus(id);
	await press(name, "End");
	await press(`${name}, back`, "Home");
	await page.focus("#flame");
}

await session.send("Performance.enable");
await page.waitForFunction(() => performance.getEntriesByName("drawn").length);
results["first draw"] = {
	elapsed: await page.evaluate(() => performance.getEntriesByName("drawn")[0].startTime),
	cpu: await cpuMilliseconds("ProcessTime"),
};

await click("zoom, with callers and callees", "#flame canvas", 0.02, 50);
await press("move in the flame graph", "ArrowDown");
await press("reset the zoom", "0");
await press("invert the flame graph", "i");
await press("change its grouping", "n");
await press("turn it back", "i");
await page.focus("#search");
await press("search", "e");
await press("select a match", "Enter");
await press("clear the search", "Escape");
await drag("select time on the timeline", "#timeline canvas");
await click("pick a track", ".track:nth-child(2), .track:only-child", 0.5);
await click("pick all tracks", ".track", 0.5);
if (await page.locator(".track[aria-expanded]").count())
	await click("list a track's threads", ".track[aria-expanded] .twisty", 0.5);
await click("zoom the timeline", "#zoom-time", 0.5);
await click("zoom it out", "#whole-time", 0.5);
await press("heat map", "h");
await drag("select time on the heat map", "#heatmap canvas");
await click("clear the time", "#clear-time", 0.5);
await press("timeline", "h");
await pickLast("pick a thread", "#threads");
await pickLast("pick a sample type", "#type");
await press("call tree", "2");
await press("select a row", "ArrowDown");
await press("open all below it", "*");
await press("inverted tree", "3");
await press("table", "4");
await click("sort it by name", "#sort-name", 0.5);
await press("trust report", "5");
await press("flame graph", "1");
await press("dark", "d");

await browser.close();
if (faults.length) throw new Error(faults.join("\n"));
console.log(JSON.stringify(results));
