// Each kind of profile, as test_page_in_browser.py makes them.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { frame, frameHue, go, hue, openPage, press, rows } from "./page_user.js";

async function visitEveryView(page) {
	await press(page, ..."12345".split("").flatMap((view) => [view, "ArrowDown"]), "1");
}

test("a heap profile has bytes, several types and no timeline", async (t) => {
	const page = await openPage(t, "heap.html#view=tree");
	equal(await page.isVisible("#time"), false);
	equal((await rows(page, "tree"))[2], ">>3.00 MiB|3.00 MiB|copy|inlined");
	await page.selectOption("#type", "alloc_objects");
	equal((await rows(page, "tree"))[1], ">500|500|log");
});

test("negative weights take room, and have a colour of their own", async (t) => {
	const page = await openPage(t, "signed.html");
	equal(await frame(page, 0.5, 1), "main|2.00 KiB");
	equal(await frame(page, 0.8, 2), "shrink|-1.00 KiB");
	deepEqual([await frameHue(page, 0.7, 2), await frameHue(page, 0.8, 2)], ["red", "blue"]);
});

test("a profile without samples says so", async (t) => {
	const page = await openPage(t, "empty.html");
	await visitEveryView(page);
	equal(await page.innerText("#nothing"), "This profile has no samples.");
});

test("a stack of 20,000 frames can be followed to its end", async (t) => {
	const page = await openPage(t, "deep.html");
	await page.$eval("#flame", async (flame) => {
		flame.scrollTop = flame.scrollHeight;
		await new Promise(requestAnimationFrame);
	});
	const { height } = await page.locator("#flame canvas").boundingBox();
	equal(await frame(page, 0.5, height / 20 - 1), "leaf|5");
	await visitEveryView(page);
	await press(page, "i");
	equal(await frame(page, 0.5, 1), "leaf|5");
});

test("the last of 3,000 threads can be picked", async (t) => {
	const page = await openPage(t, "threads.html#view=functions");
	await page.click(".track[aria-expanded] .twisty >> nth=1");
	await page.$eval("#timeline", (timeline) => (timeline.scrollTop = timeline.scrollHeight));
	await page.click(".track >> text=t1 2999");
	deepEqual(await rows(page, "functions"), ["10.00 ms|10.00 ms|f2999", "–|10.00 ms|main"]);
});

test("markup and escapes in names stay text", async (t) => {
	const shown = "</script><img src=x onerror=alert(1)>\\x1b[31m";
	const page = await openPage(t, "markup.html");
	equal(await frame(page, 0.5, 2), `${shown}|1.00 s`);
	await visitEveryView(page);
	equal(await page.textContent("#title"), shown);
	equal(await page.textContent(".track:nth-child(2) .name"), `${shown} 1`);
	await go(page, `view=functions&search=${encodeURIComponent("<img src=x")}`);
	deepEqual(await rows(page, "functions"), [`1.00 s|1.00 s|${shown}`]);
	equal(await page.locator("img").count(), 0);
	await page.selectOption("#threads", { label: "__proto__ 2" });
	equal(await page.textContent("#total"), "500.00 ms cpu-clock");
});

test("a function's samples show in its source", async (t) => {
	const page = await openPage(t, "source.html#search=/^spin$/");
	await press(page, "/", "Enter");
	const sampled = (await rows(page, "lines")).filter((row) => row.split("|").length === 3);

	ok(
		sampled.some((row) => row.endsWith("|27|\tstir_often(100000);")),
		sampled.join("\n"),
	);
	await page.click("#verdict");
	match(await page.innerText("#trust"), /call_tree\s+[0-9a-f]{12}\s+ok/);
});

test("the table of a live recording agrees with top", async (t) => {
	const top = JSON.parse(readFileSync(`${process.env.PAGES}/top.json`));
	const viewport = { width: 900, height: 400 + 22 * top.rows.length };
	const page = await openPage(t, "source.html#view=functions", { viewport });
	const figure = (count) => (count ? count.toLocaleString("en-US") : "–");
	const expected = top.rows.map((row) => `${figure(row.self)}|${figure(row.total)}|${row.name}`);
	deepEqual((await rows(page, "functions")).sort(), expected.sort());
});

test("a comparison shows change, and what has gone", async (t) => {
	const page = await openPage(t, "diff.html");
	equal(await frame(page, 0.7, 2), "grows|+300");
	deepEqual([await frameHue(page, 0.7, 2), await frameHue(page, 0.9, 2)], ["red", "grey"]);
	await page.click("#swap");
	equal(await frame(page, 0.4, 2), "goes|-200");
	equal(await frameHue(page, 0.4, 2), "blue");
	await press(page, "4");
	deepEqual((await rows(page, "functions")).slice(0, 2), [
		"+300|100|400|+300|grows",
		"-200|200|–|-200|goes",
	]);
	await press(page, "2");
	equal((await rows(page, "tree"))[0], "+100|400|500|–|main");
});

test("an interval of wall-clock time counts as far as it is selected", async (t) => {
	const page = await openPage(t, "wall.html");
	deepEqual(
		[await hue(page, "timeline", 0.05, 40), await hue(page, "timeline", 0.55, 40)],
		["green", "red"],
	);
	await go(page, "time=0.5,0.75");
	equal(await frame(page, 0.5, 1), "[blocked]|250.00 ms");
});
