module.exports = {
  root: true,
  extends: ['airbnb-base', 'plugin:prettier/recommended'],
  parserOptions: {
    ecmaVersion: 2018,
  },
  rules: {
    'no-console': 'off',
  },
  overrides: [
    {
      files: 'scripts/*.js',
      rules: { 'no-plusplus': 'off' },
    },
  ],
};
