// One browser for all the tests of a file, which tests/support/browser.py runs.
import assert from "node:assert/strict";
import { after } from "node:test";
import { join } from "node:path";
import { launch, visit } from "./chromium.js";

const browser = await launch();
after(() => browser.close());

/**
 * Opens a file of the folder that pytest has filled; a "#fragment" may follow its name. The page
 * closes with the test, which fails if it has logged an error or asked for anything but itself.
 */
export async function open(test, name, options) {
	const { page, faults } = await visit(browser, join(process.env.PAGES, name), options);
	test.after(async () => {
		await page.context().close();
		assert.deepEqual(faults, []);
	});
	return page;
}
