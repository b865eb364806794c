import js from '@eslint/js';
import globals from 'globals';

const everywhere = { ...globals.browser, ...globals.worker, ...globals.node };

export default [
  { ignores: ['build/', 'node_modules/', '**/malformed.mjs'] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 'latest', globals: everywhere },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
  // The program's own scripts, which the build wraps as CommonJS modules. They may define what is a global elsewhere.
  {
    files: ['tab/**/*.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { 'no-redeclare': ['error', { builtinGlobals: false }] },
  },
  { files: ['browser/page/*.js'], languageOptions: { sourceType: 'script' } },
  // These go wrong on purpose, to show what happens then.
  {
    files: ['tests/cases/**', 'examples/**'],
    rules: {
      'no-constant-condition': 'off', 'no-empty': 'off', 'no-sparse-arrays': 'off', 'no-undef': 'off',
      'no-unreachable': 'off', 'no-unused-vars': 'off', 'no-var': 'off', 'require-yield': 'off',
    },
  },
];
