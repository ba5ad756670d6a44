module.exports = {
  transform: { '^.+\\.tsx?$': 'ts-jest' },
  testRegex: 'src/.*\\.test\\.ts$',
  testEnvironment: 'node',
};
