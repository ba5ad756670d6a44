import * as fs from 'fs-extra';
import * as os from 'os';
import { isDate } from '../src/orders';
import * as settings from '../src/settings.json';
import { describeStore } from '../src/store';
import { JsonWebTokenError, sign, verify } from '../src/tokens';

test('a spy reaches a named import', () => {
  jest.spyOn(os, 'hostname').mockReturnValue('shop');
  jest.spyOn(fs, 'pathExistsSync').mockReturnValue(true);
  expect(describeStore('missing')).toBe('shop true');
});

test('a token needs its key', () => {
  expect(() => verify(sign({ port: settings.port }, 'one'), 'other')).toThrow(JsonWebTokenError);
});

test('a date has a format', () => {
  expect(isDate('soon')).toBe(false);
});
