module.exports = {
  require: ['./test/register.js'],
  spec: 'test/*.spec.ts',
  timeout: 20000,
};
