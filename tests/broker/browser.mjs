// The Chromium that is installed on this machine.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** `CHROMIUM` names another program. */
export function launch() {
  const onPath = () => execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath: process.env.CHROMIUM || onPath() });
}
