import type { Config } from 'jest';
import { createDefaultPreset } from 'ts-jest';
import { roots } from './test/folders';

const tsJestTransformCfg = createDefaultPreset().transform;

const config: Config = {
  roots,
  transform: {
    ...tsJestTransformCfg,
  },
};

export default config;
