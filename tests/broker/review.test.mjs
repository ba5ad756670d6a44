// What the review page must not hide or lose while a person decides.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import axe from 'axe-core';
import { mustRun } from '../judge/shell.mjs';
import { EXAMPLE, workspace } from '../sdk/session.mjs';
import { launch, openPage } from './browser.mjs';
import { commit, emit, regraft, startBroker, submit, submitEdit, until, verdictOf } from './running.mjs';

const browser = await launch();
after(() => browser.close());

/** The example project, its broker, and the page with nothing on it. */
async function start(t, { flags = ['--no-check'], prepare, ...options } = {}) {
  const project = workspace(EXAMPLE);
  if (prepare) commit(project, prepare);
  const link = await startBroker(t, project, flags);
  const page = await openPage(t, browser, link, options);
  const button = (name) => page.getByRole('button', { name });
  const show = async (id) => {
    await page.locator(`#to-${id}`).click();
    await page.locator('.top', { hasText: id }).waitFor();
  };
  const stateOf = (id) => verdictOf(project, id)?.state;
  return { project, link, page, button, show, stateOf };
}

const MANY_MODULES = `mkdir many && for n in $(seq 100 219); do
  printf "const fs = require('fs');\\nconst os = require('os');\\n\\nmodule.exports = () => [fs, os, $n];\\n" > many/m$n.js; done`;
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

describe('what needs a person', () => {
  test('repeated changes are grouped, and a line that differs stands above them', async (t) => {
    const { project, page } = await start(t, { prepare: 'for n in 1 2 3 4 5; do echo "var a$n = $n;" > lib/v$n.js; done' });
    await submitEdit(project, `sed -i 's/^var/const/' lib/v?.js && echo 'process.exit(1);' >> lib/v4.js && sed -i s/Prints/Makes/ package.json`);
    await page.getByRole('heading', { name: /^4 times/ }).waitFor();
    await page.locator('.file .row.added', { hasText: 'process.exit(1)' }).waitFor();
    assert.deepEqual(await page.locator('.file .fold').allTextContents(), ['package.json', 'lib/v4.js']);
    await page.getByText('Show all, in 4 files').click();
    await page.locator('.shape .file', { hasText: 'const a5 = 5' }).waitFor();
    assert.equal(await page.locator('.shape').getByLabel('Viewed').count(), 0);

    await page.locator('.tree .name', { hasText: 'v2.js' }).click();
    await page.locator('.file:focus', { hasText: 'const a2 = 2' }).waitFor();
    await page.keyboard.press('s');
    await page.locator('.file:focus .sides', { hasText: 'const a2 = 2' }).waitFor();
    await page.getByRole('button', { name: 'By shape', pressed: true }).waitFor();
  });

  test('keys lead through findings, viewed marks last, and diffs go side by side', async (t) => {
    const { project, page } = await start(t);
    const findings = ['lib/cart.js', 'lib/money.js'].map((file) => ({ level: 'review', code: 'unsure', file, line: 1, reason: `In ${file}.` }));
    await submitEdit(project, "sed -i '1s,$, // a,' lib/cart.js lib/money.js", { findings });
    await page.locator('.tree .name', { hasText: 'money.js' }).getByRole('img', { name: '1 finding' }).waitFor();
    for (const { file } of findings) {
      await page.keyboard.press('f');
      await page.locator('.file:focus .note', { hasText: file }).waitFor();
    }
    await page.keyboard.press('v');
    await page.keyboard.press('s');
    await page.reload();
    await page.getByRole('heading', { name: '2 files, 1 viewed' }).waitFor();
    await page.locator('.sides .added', { hasText: '// a' }).first().waitFor();
  });

  test('a finding in a folded or an unchanged file leads to its line', async (t) => {
    const { project, page, button } = await start(t);
    const findings = ['index.js', 'lib/money.js'].map((file) => ({ level: 'review', code: 'unsure', file, line: 1, reason: `In ${file}.` }));
    await submitEdit(project, "echo '// a' >> index.js", { findings });
    await page.locator('.file .fold').click();
    await button('index.js:1').click();
    await page.locator('.file .note', { hasText: 'In index.js.' }).waitFor();
    await button('lib/money.js:1').click();
    await page.locator('.excerpt .note', { hasText: 'In lib/money.js.' }).waitFor();
  });

  test("a later step's finding stands on its line, and each step keeps its totals", async (t) => {
    const { project, page, show } = await start(t, {
      prepare: `printf "'use strict';\\n\\nexports.total = 1;\\nexports.read = (it) => it.total + it['total'];\\n" > lib/sum.js`,
    });
    const first = emit(project, 'migrate');
    const { patch_id: second, findings } = JSON.parse(regraft(project, 'rename', 'lib/sum.js', 'total', 'grand', '--on-patch', first, '--emit', '--json'));
    assert.ok(findings.some((it) => it.file === 'lib/sum.js'));
    await show(second);
    await page.getByText(/^Step 1, .*Files: \d+ converted/).waitFor();
    await page.getByText(/^Step 2, ast_rename_symbol \S/).waitFor();
    await page.locator('button.link', { hasText: /^lib\/sum.js:/ }).last().dispatchEvent('click');
    await page.locator('.row', { has: page.locator('.note'), hasText: 'export const grand' }).waitFor();
  });

  test('a quoted script keeps its backticks', async (t) => {
    const { project, page } = await start(t);
    await submit(project, { 'lib/package.json': JSON.stringify({ scripts: { install: 'echo `id`' } }) });
    await page.locator('.warnings', { hasText: 'echo `id`' }).waitFor();
  });
});

describe('patches that build on each other', () => {
  const stack = async (t) => {
    const started = await start(t);
    const first = emit(started.project, 'migrate');
    const second = emit(started.project, 'move', 'lib/money.js', 'lib/cash.js', '--on-patch', first);
    await until(() => started.stateOf(second));
    return { ...started, first, second };
  };

  test('one that is replaced says so, and its approval has to be confirmed', async (t) => {
    const { page, button, show, stateOf, first, second } = await stack(t);
    await show(first);
    await page.locator('.caution', { hasText: `Replaced by ${second}` }).waitFor();
    await button('Approve anyway…').click();
    await page.getByRole('dialog').getByText('makes that one stale').waitFor();
    await page.keyboard.press('Enter');
    assert.equal(stateOf(first), 'pending');
    await button('Approve anyway…').click();
    await button('Approve it anyway').click();
    await until(() => stateOf(first) === 'merged');
  });

  test('one that includes a rejected patch warns of it', async (t) => {
    const { project, page, button, show, first, second } = await stack(t);
    await show(second);
    await button('Approve, and').waitFor();
    regraft(project, 'broker', 'reject', first, '--reason', 'Not yet');
    await page.locator('.caution', { hasText: `It includes ${first}, which was rejected: Not yet` }).waitFor();
    await button('Approve anyway…').waitFor();
  });
});

describe("the project's checks", () => {
  test('a patch is in the queue while it is checked, with the output so far', async (t) => {
    const { project, page } = await start(t, { flags: ['--check', 'echo halfway; sleep 600'] });
    const id = emit(project, 'migrate');
    await page.locator(`#to-${id} .badge`, { hasText: 'checking' }).waitFor();
    await page.getByRole('group', { name: 'Output so far' }).getByText('halfway').waitFor();
    assert.match(regraft(project, 'broker', 'list'), new RegExp(`${id} +checking`));
  });

  test('one that failed before and is worse shows what newly fails, and asks again', async (t) => {
    const check = 'echo first; echo "not ok 1 - old"; test ! -e a.txt || echo "not ok 2 - new"; seq -f "ok %g" 3 3000; exit 1';
    const { project, page, button } = await start(t, { flags: ['--check', check] });
    await submit(project, { 'a.txt': 'a' });
    await button('Approve anyway…').waitFor();
    const output = page.getByRole('group', { name: /, with the patch$/ });
    assert.match(await output.innerText(), /^not ok 2 - new/);
    await button('The whole output').last().click();
    await output.getByText('first', { exact: true }).waitFor();
    await button('Approve anyway…').click();
    await page.getByRole('dialog').getByText('is worse with it').waitFor();
  });

  test('a commit outdates a result, and the check runs again', async (t) => {
    const { project, page, stateOf } = await start(t, { flags: ['--check', 'test ! -e b.txt || { sleep 3; echo SyntaxError: a; test ! -e a.txt; }'] });
    const { id } = await submit(project, { 'a.txt': 'a' });
    await page.getByText('passed', { exact: true }).waitFor();
    commit(project, 'touch b.txt');
    await page.getByText('Outdated: these results are for an earlier commit').waitFor();
    await until(() => stateOf(id) === 'refused');
  });
});

describe('the place on the page', () => {
  test('it outlasts a reload, Back, another branch and a saved file', async (t) => {
    const { project, page, button, show } = await start(t, { prepare: MANY_MODULES });
    const other = await submit(project, { 'a.txt': 'a' });
    const id = emit(project, 'migrate');
    await show(id);
    await button('File by file').click();
    await page.getByLabel('Filter files').fill('m19');
    await page.keyboard.press('Enter');
    const [folded, read] = ['m190.js', 'm191.js'].map((name) => page.locator('.file', { hasText: `many/${name}` }));
    await folded.locator('.fold').click();
    await page.mouse.wheel(0, 120);
    await page.waitForTimeout(500);
    const top = await topOf(read);
    const assertSamePlace = async () => {
      await until(async () => Math.abs((await topOf(read)) - top) <= 2);
      assert.equal(await page.getByLabel('Filter files').inputValue(), 'm19');
      assert.equal(await folded.locator('.fold').getAttribute('aria-expanded'), 'false');
    };

    await page.reload();
    await assertSamePlace();
    await show(other.id);
    await page.goBack();
    await assertSamePlace();
    mustRun('git checkout -qb release', project.dir);
    await button('commit to release').waitFor();
    await assertSamePlace();
    mustRun('echo >> index.js', project.dir);
    await button('Check again').waitFor();
    await assertSamePlace();
  });

  test("a long title leaves a file's heading in view", async (t) => {
    const { project, page } = await start(t, { prepare: 'touch long.txt' });
    await submitEdit(project, 'seq 500 > long.txt', { title: 'A title that goes on and on '.repeat(7) });
    await page.locator('.file .row').nth(150).scrollIntoViewIfNeeded();
    const { y, height } = await page.locator('.top').boundingBox();
    assert.ok(Math.abs((await topOf(page.locator('.file .heading'))) - (y + height)) <= 1);
  });

  test('the focus stays when the queue changes', async (t) => {
    const { project, page } = await start(t);
    const { id } = await submit(project, { 'a.txt': 'a' });
    for (const [control, name] of [[`#to-${id}`, 'b.txt'], ['#ask-reason', 'c.txt']]) {
      await page.locator(control).focus();
      await page.locator(`#to-${(await submit(project, { [name]: name })).id}`).waitFor();
      await page.locator(`${control}:focus`).waitFor();
    }
  });

  test('the filter puts the whole name first, and says when nothing matches', async (t) => {
    const { project, page } = await start(t);
    await submit(project, { 'lib/ContextModule.js': '// a', 'lib/Module.js': '// b' });
    await page.getByLabel('Filter files').fill('Module.js');
    assert.deepEqual(await page.locator('.tree .path').allTextContents(), ['lib/Module.js', 'lib/ContextModule.js']);
    await page.getByLabel('Filter files').fill('nothing');
    await page.getByText('No file has that in its path.').waitFor();
  });

  test('diffs that an outage has left blank are drawn after it', async (t) => {
    const { project, page } = await start(t);
    await page.route('**/diffs', (route) => route.abort());
    await submit(project, { 'a.txt': 'some text' });
    await page.getByRole('main').getByText('The broker does not answer.').waitFor();
    await page.unrouteAll();
    await page.locator('.row.added', { hasText: 'some text' }).waitFor();
  });
});

describe('decisions', () => {
  test('"Check again" keeps a stale patch open, and its error stays with it', async (t) => {
    const { project, page, button, show, stateOf } = await start(t);
    const { id } = await submitEdit(project, "echo '// a' >> index.js");
    const other = await submit(project, { 'a.txt': 'a' });
    await show(id);
    mustRun('echo >> index.js', project.dir);
    const { promise: isElsewhere, resolve } = deferred();
    await page.route('**/retry', (route) => isElsewhere.then(() => route.continue()));
    await button('Check again').click();
    await show(other.id);
    await Promise.all([page.waitForResponse('**/retry'), resolve()]);
    await page.waitForResponse('**/queue/*');
    assert.equal(await page.getByRole('main').getByRole('alert').count(), 0);
    await show(id);
    await page.getByRole('main').getByRole('alert').getByText('index.js').waitFor();

    mustRun('git checkout -q .', project.dir);
    await button('Approve, and').waitFor();
    assert.deepEqual([stateOf(id), await page.getByRole('main').getByRole('alert').count()], ['pending', 0]);
  });

  test('a reason arrives whole, with its line breaks', async (t) => {
    const { project, page, button } = await start(t);
    const { id } = await submit(project, { 'a.txt': 'a' });
    const reason = `${'理由'.repeat(135)}\n\n${'変更'.repeat(135)}。`;
    await button('Reject…').click();
    await page.getByLabel('Why?').fill(reason);
    await button('Reject patch').click();
    assert.equal(await page.locator('.banner.rejected').innerText(), reason);
    assert.equal(verdictOf(project, id).reason, reason);
  });

  test('a rejection that comes too late is an error', async (t) => {
    const { project, page, button } = await start(t);
    const { id } = await submit(project, { 'a.txt': 'a' });
    await button('Reject…').click();
    await page.getByLabel('Why?').fill('No');
    regraft(project, 'broker', 'approve', id, '--yes');
    await page.locator('.top .badge', { hasText: 'merged' }).waitFor();
    await button('Reject patch').click();
    await page.getByRole('main').getByRole('alert').getByText('merged').waitFor();
  });

  test('Space after `a` commits nothing, a double click only approves, and a revert is final', async (t) => {
    const { project, page, button, show, stateOf } = await start(t);
    const { id } = await submit(project, { 'a.txt': 'a' });
    await button('Approve').waitFor();
    await page.keyboard.press('a');
    await page.keyboard.press('Space');
    await page.waitForResponse('**/queue/*');
    assert.equal(stateOf(id), 'pending');

    await button('Approve').click();
    await button('Revert…').hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.equal(await page.getByRole('dialog').count(), 0);

    regraft(project, 'broker', 'revert', id, '--yes');
    const { patches } = JSON.parse(regraft(project, 'broker', 'list', '--json'));
    await show(patches.find((it) => it.id !== id).id);
    assert.equal(await page.locator('.top button').count(), 0);
  });
});

describe('the queue', () => {
  test('an empty one says how to get a patch', async (t) => {
    const { project, page } = await start(t);
    await page.getByText(/^regraft serve --workspace /).waitFor();
    mustRun(await page.getByText(/^regraft migrate /).innerText(), '/', { env: { REGRAFT_STATE_DIR: project.env.REGRAFT_STATE_DIR } });
    await page.getByRole('heading', { name: 'Migrate CommonJS to ES modules' }).waitFor();
  });

  test('older closed patches are a click away', async (t) => {
    const { project, page, button } = await start(t);
    for (let number = 0; number < 103; number++) fs.writeFileSync(path.join(project.env.REGRAFT_PATCH_DIR, `inbox/${number}.diff`), `text ${number}`);
    await button('Show older ones: 3 more').click();
    await page.locator('#queue a').nth(102).waitFor();
  });
});

test('axe finds nothing, light or dark, wide or narrow', async (t) => {
  const { project, page, button } = await start(t, { prepare: MANY_MODULES.replace('219', '103'), flags: ['--check', 'echo not ok 1; exit 1'], bypassCSP: true });
  const assertClean = async () => {
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [['light', 1400], ['dark', 400]]) {
      await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize({ width, height: 900 })]);
      const { violations } = await page.evaluate('axe.run()');
      assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html} ${it.any[0]?.message}`)), []);
    }
  };
  await page.getByText('No patch waits').waitFor();
  await assertClean();
  emit(project, 'migrate');
  await button('Approve').waitFor();
  await page.locator('.shape .row').first().waitFor();
  await assertClean();
  await button('Reject…').click();
  await assertClean();
});

function deferred() {
  let resolve;
  return { promise: new Promise((it) => (resolve = it)), resolve };
}
