// The views and selections, on a profile that test_page_in_browser.py lays out second by second.
import { deepEqual, equal, match } from "node:assert/strict";
import test from "node:test";
import {
	drag,
	frame,
	frameHue,
	framePoint,
	go,
	hue,
	openPage,
	pointIn,
	press,
	rows,
} from "./page_user.js";

const address = (page) => page.evaluate(() => location.hash);
const total = (page) => page.textContent("#total");

test("the flame graph zooms by mouse and keys, and the address keeps the zoom", async (t) => {
	const page = await openPage(t, "server.html");
	equal(await frame(page, 0.5, 1), "server|10.00 s");
	equal(await frame(page, 0.5, 3), "parse|4.00 s");
	equal(await frame(page, 0.9, 5), "");

	await page.mouse.click(...(await framePoint(page, 0.9, 2)));
	equal(await frame(page, 0.1, 3), "scan|3.00 s");
	await page.reload();
	equal(await frame(page, 0.9, 3), "hash|1.00 s");
	await page.goBack();
	await page.waitForSelector("#reset-zoom", { state: "hidden" });
	equal(await frame(page, 0.1, 3), "render|6.00 s");

	await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
	equal(await page.textContent("#selected .name"), "parse");
	equal(await frame(page, 0.9, 4), "scan|4.00 s");
	await press(page, "Backspace");
	equal(await frame(page, 0.55, 3), "render|6.00 s");
	await press(page, "i");
	equal(await frame(page, 0.1, 1), "scan|7.00 s");
	equal(await frame(page, 0.4, 2), "work|3.00 s");
	await press(page, "i", "n");
	equal(await frame(page, 0.1, 1), "main|10.00 s");
});

test("a search marks frames, and narrows the trees and the table", async (t) => {
	const page = await openPage(t, "server.html#names=0");
	await press(page, "/");
	await page.keyboard.type("SCA");
	equal(await page.textContent("#matches"), "1 function · 50.0%");
	deepEqual([await frameHue(page, 0.5, 3), await frameHue(page, 0.1, 3)], ["red", "grey"]);
	await press(page, "Enter");
	equal(await page.textContent("#selected .name"), "scan");
	equal(await page.textContent("#spoken"), "scan, 28.6%");
	await page.click("#tree-tab");
	deepEqual(await rows(page, "tree"), [
		"4.00 s|–|main",
		">4.00 s|–|parse",
		">>4.00 s|4.00 s|scan",
		"3.00 s|–|work",
	]);

	await page.fill("#search", "/^(render|draw)$/");
	equal(await page.textContent("#matches"), "2 functions · 42.9%");
	await page.click("#functions-tab");
	deepEqual(await rows(page, "functions"), ["6.00 s|6.00 s|draw", "–|6.00 s|render"]);
	await page.fill("#search", "/(/");
	equal(await page.textContent("#matches"), "no match");
});

test("trees open, the table sorts, and a function shows its callers and callees", async (t) => {
	const page = await openPage(t, "server.html#view=inverted&names=0");
	await press(page, "ArrowDown", "ArrowRight");
	deepEqual(await rows(page, "inverted"), [
		"7.00 s|7.00 s|scan",
		">4.00 s|–|parse",
		">3.00 s|–|work",
		"6.00 s|6.00 s|draw",
		"1.00 s|1.00 s|hash",
	]);
	deepEqual(await rows(page, "callers"), ["4.00 s|parse", "3.00 s|work"]);
	await page.dblclick("#callers >> text=work");
	deepEqual(await rows(page, "callees"), ["3.00 s|scan", "1.00 s|hash"]);

	await press(page, "2");
	equal(await page.textContent("#tree [aria-selected=true] .name"), "work");
	await press(page, "Home", "ArrowLeft");
	deepEqual(await rows(page, "tree"), ["10.00 s|–|main", "4.00 s|–|work"]);
	await press(page, "End", "*");
	equal((await rows(page, "tree")).at(-1), ">1.00 s|1.00 s|hash");

	await press(page, "4");
	const names = async () => (await rows(page, "functions")).map((row) => row.split("|")[2]).join();
	equal(await names(), "scan,draw,hash,main,render,parse,work");
	await page.click("#sort-name");
	equal(await names(), "draw,hash,main,parse,render,scan,work");
	await press(page, "Enter");
	equal(await names(), "work,scan,render,parse,main,hash,draw");
});

test("a selection of time filters every view", async (t) => {
	const page = await openPage(t, "server.html#names=0");
	const at = (seconds) => pointIn(page, "#timeline canvas", seconds / 9.99, 30);
	await drag(page, await at(9.495), await at(8.495));
	match(await address(page), /time=8\.\d+,9\.\d+/);
	match(await total(page), /^1\.(49|5[012]) s/);
	await page.mouse.click(...(await at(2)));
	equal(await total(page), "14.00 s cpu-clock");

	await page.click("#heatmap-tab");
	const cell = (column, row) =>
		pointIn(page, "#heatmap canvas", 0.1 + column * 0.094, 21 + 3 * row);
	await drag(page, await cell(2, 25), await cell(4, 9));
	equal(await page.textContent("#range"), "2.50 s – 4.20 s (1.70 s)");
	equal(await frame(page, 0.1, 2), "parse|1.50 s");
	await press(page, "3");
	deepEqual(await rows(page, "inverted"), ["2.00 s|2.00 s|scan", "200.00 ms|200.00 ms|draw"]);
	await press(page, "2");
	equal((await rows(page, "tree"))[0], "1.70 s|–|main");
	await press(page, "4", "ArrowDown");
	equal((await rows(page, "functions"))[0], "2.00 s|2.00 s|scan");
	deepEqual(await rows(page, "callers"), ["1.50 s|parse", "500.00 ms|work"]);

	await press(page, "t", "ArrowRight", "Shift+ArrowRight", "Enter", "h");
	match(await address(page), /time=2.7,4.6&span=2.7,4.6/);
	// The workers' track, in which the first stops at 3 s.
	deepEqual(
		[await hue(page, "timeline", 0.1, 85), await hue(page, "timeline", 0.2, 85)],
		["blue", "none"],
	);
});

test("threads and sample types are picked from lists or the timeline", async (t) => {
	const page = await openPage(t, "server.html");
	await page.selectOption("#threads", { label: "worker ×2" });
	equal(await total(page), "4.00 s cpu-clock");
	await page.click(".track[aria-expanded] .twisty");
	await page.click(".track >> text=worker 3");
	equal(await frame(page, 0.5, 3), "hash|1.00 s");
	await page.click(".track >> text=server 1", { modifiers: ["Control"] });
	equal(await total(page), "11.00 s cpu-clock");
	equal(await page.textContent("#threads option:checked"), "2 threads");
	await page.selectOption("#type", "page-faults");
	equal(await frame(page, 0.5, 3), "touch|21");
	await page.selectOption("#type", "cpu-clock samples");
	equal(await total(page), "1,100 cpu-clock samples");

	await go(page, "threads=worker&time=4,5");
	equal(await page.innerText("#nothing"), "The selection has no samples.");
	await go(
		page,
		"view=toString&threads=%&time=9,x&span=-1&zoom=a.b&function=c&type=d&sort=e&panel=f",
	);
	equal(await frame(page, 0.5, 0), "all|14.00 s");
});

test("the theme follows the system until it is chosen, and the keys are listed", async (t) => {
	const page = await openPage(t, "server.html", { colorScheme: "dark" });
	const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
	equal(await background(), "rgb(21, 24, 29)");
	await press(page, "d", "?");
	equal(await background(), "rgb(255, 255, 255)");
	equal(await page.isVisible("#keys"), true);
	await press(page, "Escape", "5");
	match(await page.innerText("#trust .tiles"), /^1,403\s+samples\s+0\s+lost/);
});
