import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["client/plyproof/web/static/vendor/"] },
  js.configs.recommended,
  { files: ["client/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/web/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["scripts/**"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
];
