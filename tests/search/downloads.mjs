// Downloads packages, once, into the judge's cache.
import fs from 'node:fs';
import path from 'node:path';
import { cache, mustRun } from '../judge/shell.mjs';

const WEBPACK = 'webpack@5.97.1';

/**
 * A folder of the cache, which `fill` is called on the first time.
 * @param {string} name
 * @param {(dir: string) => void} fill
 */
export function cached(name, fill) {
  const dir = path.join(cache, `${name.replace('/', '-')}-search`);
  if (!fs.existsSync(path.join(dir, 'ready'))) {
    fs.rmSync(dir, { recursive: true, force: true });
    fs.mkdirSync(dir);
    fill(dir);
    fs.writeFileSync(path.join(dir, 'ready'), '');
  }
  return dir;
}

/** The published package, without its dependencies. */
export const downloadWebpack = () =>
  path.join(cached(WEBPACK, (dir) => mustRun(`npm pack --silent ${WEBPACK} && tar -xzf *.tgz --no-same-owner`, dir)), 'package');
