import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { curly: "error", eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["src/**"], languageOptions: { globals: { ...globals.browser, Chart: "readonly" } } },
  // A report holds its scripts inline, and they share one scope.
  { files: ["src/report/**"], languageOptions: { sourceType: "script" } },
  { ignores: ["src/**"], languageOptions: { globals: globals.nodeBuiltin } },
];
