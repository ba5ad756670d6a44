// The main path through the review page, in the Firefox on PATH.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { mustRun } from '../judge/shell.mjs';
import { EXAMPLE, workspace } from '../sdk/session.mjs';
import { onPath } from './browser.mjs';
import { emit, startBroker, until, verdictOf } from './running.mjs';

test('a migration is read, approved and reverted', async (t) => {
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: onPath('firefox-esr') });
  t.after(() => browser.close());
  const project = workspace(EXAMPLE);
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(await startBroker(t, project));
  await page.waitForSelector('.empty');

  const id = emit(project, 'migrate');
  for (const part of ['.shape .row.added', '.tree .name', '#approve']) await page.waitForSelector(part);
  for (const [key, result] of [['s', '.sides'], ['n', '.file:focus'], ['v', '.file input:checked'], ['a', '#approve:focus']]) {
    await page.keyboard.press(key);
    await page.waitForSelector(result);
  }
  await page.keyboard.press(' ');
  await page.waitForSelector('#patch:focus');
  await page.locator('#approve').click();
  await until(() => verdictOf(project, id).state === 'merged');

  await page.locator('#ask-revert').click();
  await page.locator('#revert [value=yes]').click();
  await until(() => verdictOf(project, id).state === 'reverted');
  mustRun('git diff --quiet HEAD~2', project.dir);
  assert.deepEqual(errors, []);
});
