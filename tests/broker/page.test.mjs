// The review page, in a real browser.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { mustRun } from '../judge/shell.mjs';
import { EXAMPLE, connectOverHttp, startServer, workspace } from '../sdk/session.mjs';
import { launch, openPage } from './browser.mjs';
import { commit, startBroker, submit, submitEdit, verdictOf } from './running.mjs';

const browser = await launch();
after(() => browser.close());
const open = (t, link) => openPage(t, browser, link);

test('an MCP call and a click on approve make a commit whose tests pass', async (t) => {
  const project = workspace(EXAMPLE);
  const page = await open(t, await startBroker(t, project));
  await page.getByText('Nothing waits for you.').waitFor();
  assert.doesNotMatch(page.url(), /key/);

  const client = await connectOverHttp(t, await startServer(t, project));
  await client.callTool({ name: 'ast_migrate_cjs_to_esm', arguments: { title: 'Move to ES modules' } });
  await page.getByRole('heading', { name: 'Move to ES modules' }).waitFor();
  await page.getByText('passed', { exact: true }).waitFor();
  await page.locator('.added .keyword', { hasText: 'import' }).first().waitFor();
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.getByRole('status').getByText('It is on').waitFor();

  mustRun('test "$(git log -1 --format=%s)" = "Move to ES modules" && test -z "$(git status --short)"', project.dir);
  mustRun('git clone -q . ../clone && cd ../clone && grep -q \'"type": "module"\' package.json && npm test', project.dir);

  await page.getByRole('button', { name: 'Revert…' }).click();
  await page.getByRole('button', { name: 'Revert patch' }).click();
  await page.getByRole('status').getByText('rolled it back').waitFor();
  mustRun('git diff --quiet HEAD~2', project.dir);
});

test('the keyboard is enough to read, reject and approve', async (t) => {
  const project = workspace(EXAMPLE);
  const link = await startBroker(t, project, ['--no-check']);
  const first = await submit(project, { 'a.txt': 'a', 'b.txt': 'b' }, { title: 'First' });
  const second = await submit(project, { 'c.txt': 'c' }, { title: 'Second' });
  const page = await open(t, link);
  await page.locator('.file').first().waitFor();
  for (const name of ['a.txt', 'b.txt']) {
    await page.keyboard.press('n');
    await page.locator('.file:focus', { hasText: name }).waitFor();
  }

  await page.keyboard.press('r');
  await page.keyboard.type('Wrong place, and a typo');
  await page.keyboard.press('Control+Enter');
  await page.getByRole('navigation').getByText('rejected').waitFor();
  assert.equal(verdictOf(project, first.id).reason, 'Wrong place, and a typo');

  await page.keyboard.press('k');
  await page.getByRole('heading', { name: 'Second' }).waitFor();
  await page.keyboard.press('a');
  assert.equal(verdictOf(project, second.id).state, 'pending');
  await page.keyboard.press('Enter');
  await page.getByRole('status').getByText('It is on').waitFor();
  assert.equal(verdictOf(project, second.id).state, 'merged');
});

test('text from a patch stays text, and warnings come first', async (t) => {
  const project = workspace(EXAMPLE);
  const link = await startBroker(t, project, ['--no-check']);
  const markup = '<img src=x onerror=alert(1)>';
  const findings = [{ level: 'review', code: markup, file: markup, reason: `${markup}\u202e`, next_step: markup }];
  const files = { [markup]: `${markup}\u200b`, 'lib/package.json': JSON.stringify({ scripts: { install: markup } }) };
  await submit(project, files, { title: markup, tool: markup, findings, report: { files: { [markup]: 1 }, node: markup } });
  const page = await open(t, link);
  await page.locator('.row.added', { hasText: `${markup}U+200B` }).waitFor();

  assert.equal(await page.locator('img').count(), 0);
  assert.equal(await page.locator('#patch h1').textContent(), markup);
  assert.match(await page.locator('.group[open]').textContent(), /U\+202E/);
  assert.deepEqual(await page.locator('#patch h2').allTextContents(), ['1 warning', 'Checks', '1 finding', '2 files']);
});

test('a finding leads to its line, and the button follows the checked-out branch', async (t) => {
  const project = workspace(EXAMPLE);
  commit(project, 'seq 100 > long.txt');
  const page = await open(t, await startBroker(t, project, ['--no-check']));
  const findings = [{ level: 'review', code: 'unsure', file: 'long.txt', line: 90, reason: 'Mind `this`.' }];
  await submitEdit(project, 'sed -i 1d long.txt', { findings });
  await page.getByRole('button', { name: 'long.txt:90' }).click();
  await page.locator('.row .note code', { hasText: 'this' }).waitFor();

  mustRun('git checkout -qb release', project.dir);
  await page.getByRole('button', { name: 'commit to release' }).waitFor();
});

test('a large patch is drawn as it is needed, and every file can be reached', async (t) => {
  const project = workspace(EXAMPLE);
  const link = await startBroker(t, project, ['--no-check']);
  await submit(project, Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`many/${1000 + n}.txt`, `line ${n}`])));
  const page = await open(t, link);
  await page.locator('.row.added').first().waitFor();
  assert.ok((await page.locator('.file').count()) < 100);

  await page.keyboard.press('/');
  await page.keyboard.type('5999');
  await page.keyboard.press('Enter');
  await page.locator('.file:focus', { hasText: 'line 4999' }).waitFor();
});

test('the page shows nothing without its own key', async (t) => {
  const project = workspace(EXAMPLE);
  const link = await startBroker(t, project, ['--no-check']);
  const { headers } = await startServer(t, project);
  await submit(project, { 'a.txt': 'a' }, { title: 'Private' });
  const page = await open(t, new URL(link).origin);
  const logIn = async (text) => {
    await page.getByLabel('Review link or key').fill(text);
    await page.keyboard.press('Enter');
  };
  await logIn(headers.Authorization.replace('Bearer ', ''));
  await page.getByText('key is missing or wrong').waitFor();
  assert.doesNotMatch(await page.content(), /Private/);
  await logIn(link);
  await page.getByRole('heading', { name: 'Private' }).waitFor();
});

test('both results of the check are shown, and its output stays text', async (t) => {
  const project = workspace(EXAMPLE);
  const link = await startBroker(t, project, ['--check', 'test ! -e a.txt || { echo first; cat a.txt; exit 3; }']);
  const { id } = await submit(project, { 'a.txt': '<img src=x> broke' });
  const page = await open(t, link);
  await page.locator(`a[href="#${id}"]`).click();
  await page.locator('summary', { hasText: 'Without the patch' }).getByText('passed in').waitFor();
  await page.locator('summary', { hasText: 'With the patch' }).getByText('failed with status 3').waitFor();
  assert.equal(await page.locator('.output').last().innerText(), 'first\n<img src=x> broke');
  assert.equal(await page.getByRole('button', { name: 'Approve' }).count(), 0);
});
