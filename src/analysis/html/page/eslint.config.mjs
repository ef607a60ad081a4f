// ESLint's recommended rules, for the scripts of the report's page.
import { createRequire } from 'node:module';
import { realpathSync } from 'node:fs';

// ESLint lies outside this tree, so its rules are found from where its program is.
const { builtinRules } = createRequire(realpathSync(process.argv[1]))('../lib/unsupported-api.js');
const recommended = [...builtinRules].filter(([, rule]) => rule.meta.docs.recommended);

export default [{
  files: ['**/*.js'],
  languageOptions: { ecmaVersion: 2022, sourceType: 'script' },
  rules: {
    ...Object.fromEntries(recommended.map(([name]) => [name, 'error'])),
    // The scripts share one global scope. tsc sees them together, and so checks those names.
    'no-undef': 'off',
    'no-unused-vars': ['error', { vars: 'local' }],
    eqeqeq: 'error',
  },
}];
