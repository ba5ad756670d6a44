module.exports = async () => ({
  clearMocks: true,
  globalSetup: './test/support/start.js',
  moduleNameMapper: { '^\\./printer$': '<rootDir>/test/support/printer.js' },
  setupFilesAfterEnv: ['<rootDir>/test/support/setup.js'],
  snapshotSerializers: ['./test/support/money.js'],
});
