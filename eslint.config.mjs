import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "dist/", "benchmarks/results/"] },
  js.configs.recommended,
  // The pages load Leaflet and htmx as plain scripts.
  { languageOptions: { globals: { ...globals.browser, L: "readonly", htmx: "readonly" } } },
];
