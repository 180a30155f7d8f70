// Runs from the top of the repository, so that it also covers the scripts in hooks/.
import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['ui/dist', 'ui/src/lib/types.ts'] },
  js.configs.recommended,
  typescript.configs.strict,
  svelte.configs.recommended,
  { files: ['hooks/**'], languageOptions: { globals: globals.node } },
  { files: ['ui/**'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: typescript.parser } } },
  {
    files: ['ui/src/**'],
    ignores: ['**/*.test.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['ui/src/**'],
    ignores: ['ui/src/lib/backend.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ group: ['@tauri-apps/*'], message: 'Use lib/backend.' }] }],
    },
  },
);
