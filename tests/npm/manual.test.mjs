// Does what the README and the guides say, as a new user would, and follows every link of the manual.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { launch, openPage } from '../broker/browser.mjs';
import { ROOT, awaitReview, exampleRepository, onPath, run, scratch, startUp } from './user.mjs';

const CODE_BLOCK = /^```(\w*)\n(.*?)^```$/gms;
/** @param {string} page */
const read = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');

/**
 * Each line of a `sh` block is a command. In a `console` block, `$` starts one and `>` an agent's call.
 * @param {string} page
 * @returns {{ mark: string, command: string, output?: string }[]}
 */
function stepsOf(page) {
  return [...read(page).matchAll(CODE_BLOCK)].flatMap(([, kind, text]) => {
    if (kind === 'sh') return text.trim().split('\n').map((line) => ({ mark: '$', command: line.replace(/ +#.*/, '') }));
    assert.equal(kind, 'console', `${page} has a block that is not run`);
    return text.split(/^(?=[$>] )/m).map((step) => step.match(/^(?<mark>.) (?<command>.*?)\n(?<output>.*)$/s).groups);
  });
}

/**
 * @param {string} printed
 * @param {string} shown In it, `…` stands for anything.
 */
function assertShown(printed, shown) {
  const parts = shown.trim().split('…').map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  assert.match(printed.trim(), new RegExp(`^${parts.join('.*')}$`, 's'));
}

/**
 * @param {import('node:test').TestContext} t
 * @param {ReturnType<typeof stepsOf>} steps
 * @param {string} dir
 * @returns {Promise<import('./user.mjs').Up | undefined>}
 */
async function follow(t, steps, dir) {
  let up;
  for (const { mark, command, output } of steps) {
    let printed;
    if (mark === '>') {
      const [, tool, args] = command.match(/(\S+) (.*)/);
      printed = await up.call(tool, JSON.parse(args));
      await awaitReview(dir);
    } else if (command === 'regraft up' && !up) {
      up = await startUp(t, dir);
      printed = up.greeting;
    } else {
      printed = run(`exec 2>&1; ${command}`, dir);
    }
    if (output !== undefined) assertShown(printed, output);
  }
  return up;
}

const [pack, install, ...uses] = stepsOf('README.md');
fs.symlinkSync(path.join(ROOT, 'deploy'), path.join(scratch, 'deploy'));
// A release build would take most of CI's time. `tests/packaging` makes one.
run(pack.command, scratch, { env: { ...process.env, REGRAFT_PACK_BINARY: onPath('regraft') } });
run(install.command, scratch);
await import('./platform.test.mjs');

test('the README leads from the tarballs, through an agent and the page, to a commit', async (t) => {
  const dir = exampleRepository('readme');
  const up = await follow(t, uses, dir);
  await up.call('ast_migrate_cjs_to_esm', { title: 'Move to ES modules' });
  const browser = await launch();
  const page = await openPage(t, browser, up.link);
  t.after(() => browser.close());
  await page.getByText('passed', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.getByRole('status').getByText('It is on').waitFor();
  assert.equal(run('git log -1 --format=%s && git status --short', dir), 'Move to ES modules\n');
  run('npm test', dir);
  assert.equal(await up.stop(), 0);
});

test('the guide to a migration prints what it shows', async (t) => {
  const dir = exampleRepository('migrate');
  await follow(t, stepsOf('docs/guides/migrate.md'), dir);
  run('npm test', dir);
});

test('the guides to an agent and its review print what they show', async (t) => {
  await follow(t, ['connect', 'review'].flatMap((name) => stepsOf(`docs/guides/${name}.md`)), exampleRepository('receipt'));
});

test('killing the launcher ends all that it has started', { timeout: 60_000 }, async (t) => {
  const up = await startUp(t, exampleRepository('killed'));
  // This waits until no process has its output open.
  assert.equal(await up.stop('SIGKILL'), null);
});

test('every link of the manual leads to a file, and to a heading in it', () => {
  const prose = (page) => read(page).replace(CODE_BLOCK, '');
  // As GitHub names them.
  const anchors = (page) => [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, it]) => it.toLowerCase().replace(/[^\w\- ]/g, '').replaceAll(' ', '-'));
  const pages = execFileSync('git', ['ls-files', '*.md', ':!testdata'], { cwd: ROOT, encoding: 'utf8' }).trim().split('\n');
  const broken = pages.flatMap((page) => {
    const links = [...prose(page).replace(/`.*?`/g, '').matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link);
    return links.filter((link) => {
      if (URL.canParse(link)) return false;
      const [file, anchor] = link.split('#');
      const target = file ? path.join(path.dirname(page), file) : page;
      return !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
    }).map((link) => `${page}: ${link}`);
  });
  assert.ok(pages.includes('README.md'));
  assert.deepEqual(broken, []);
});

test('Windows can check out every file', () => {
  const names = execFileSync('git', ['ls-files', '-z'], { cwd: ROOT, encoding: 'utf8' }).split('\0');
  assert.deepEqual(names.filter((name) => /[<>:"|?*\\]|[ .](\/|$)|(^|\/)(aux|con|nul|prn)(\.|\/|$)/i.test(name)), []);
});
