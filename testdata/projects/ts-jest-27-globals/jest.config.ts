import { pathsToModuleNameMapper } from 'ts-jest';

export default {
  preset: 'ts-jest',
  roots: ['<rootDir>/src', '<rootDir>/test'],
  testEnvironment: './test/environment.ts',
  reporters: ['default', './test/reporter.js'],
  setupFilesAfterEnv: ['./test/setup.ts'],
  moduleNameMapper: pathsToModuleNameMapper({ '@/*': ['src/*'] }, { prefix: '<rootDir>/' }),
  globals: {
    'ts-jest': {
      tsconfig: '<rootDir>/tsconfig.test.json',
      diagnostics: { ignoreCodes: 'TS151001' },
    },
  },
};
