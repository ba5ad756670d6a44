// The Chromium that is installed on this machine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** @param {string} program */
export const onPath = (program) => execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();

/** `CHROMIUM` names another program. */
export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM || onPath('chromium') });

/**
 * A page that fails the test on a script error, a policy violation or a request to another site.
 * @param {import('node:test').TestContext} t
 * @param {import('playwright-core').Browser} browser
 * @param {string} link
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function openPage(t, browser, link, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(link).origin) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(link);
  return page;
}
