// For the scripts of the pages that `omnisan report` and `omnisan mem` write. scripts/lint runs it.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["src/tools/cli/mem/page/*.js"], languageOptions: { globals: { d3: "readonly" } } },
];
