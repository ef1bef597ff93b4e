import js from "@eslint/js";
import globals from "globals";

export default [
	js.configs.recommended,
	{
		rules: {
			eqeqeq: "error",
			"no-eval": "error",
			"no-implied-eval": "error",
			"no-shadow": "error",
			"no-var": "error",
			"prefer-const": "error",
			// Text from a profile must never be parsed as markup.
			"no-restricted-properties": [
				"error",
				{ property: "innerHTML" },
				{ property: "outerHTML" },
				{ property: "insertAdjacentHTML" },
			],
		},
	},
	{
		// These are joined into one script, so tsc checks the names that cross files.
		files: ["web/*.js"],
		languageOptions: { sourceType: "script", globals: globals.browser },
		rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
	},
	{
		// Run by Node, with functions that are sent to the browser.
		ignores: ["web/*.js"],
		languageOptions: { globals: { ...globals.node, ...globals.browser } },
	},
];
