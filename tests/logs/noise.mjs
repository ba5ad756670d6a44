// A busy CI job and service: mostly chatter, with warnings, errors that recur, and a few unrelated ones that do not.

const NAMES = 'ada bo cy dee eli fay gus hal ivy jo kit lou max ned oz pia quin rex sue tom uma vic wes zed'.split(' ');
const THINGS = 'order user invoice report session account asset queue index bucket route module'.split(' ');
const VERBS = 'creates updates lists removes validates retries renders imports exports caches'.split(' ');

/** @param {number} seed */
function dice(seed) {
  const below = (limit) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/**
 * @param {number} count
 * @param {number} seed
 * @returns {string[]} Records, each with its line end.
 */
export function noise(count, seed) {
  const { below, pick } = dice(seed);
  let time = Date.UTC(2026, 2, 1);
  const [thing, id] = [() => pick(THINGS), () => below(2 ** 32).toString(16)];
  const plain = (level, text) => `${new Date(time).toISOString()} ${level} ${text}`;
  const json = (level, msg, fields) => JSON.stringify({ level, time, pid: 7, hostname: 'web-2', ...fields, msg });
  const kinds = [
    [2500, () => json(30, 'request completed', { req: { method: 'GET', url: `/${thing()}s/${id()}` }, res: { statusCode: 200 }, responseTime: below(90) })],
    [1500, () => `10.0.${below(9)}.${below(255)} - - "GET /static/${id()}.js HTTP/1.1" ${pick([200, 200, 304, 404])} ${below(9000)}`],
    [1200, () => plain('INFO', `user ${pick(NAMES)} signed in from ${pick(NAMES)}ville`)],
    [900, () => plain('DEBUG', `database query on ${thing()}s took ${below(40)} ms, 0 errors`)],
    [700, () => plain('INFO', `build step ${below(99)} compiled module src/${thing()}/${id()}.ts`)],
    [600, () => `PASS test/${thing()}.test.js\n  ✓ ${pick(VERBS)} a ${thing()} (${below(30)} ms)\n  ✓ reports an error if the ${thing()} is missing`],
    [500, () => `npm http fetch GET 200 https://registry.npmjs.org/${pick(['http-errors', 'react', 'type-is', 'timeout-signal'])} ${below(400)}ms (cache miss)`],
    [400, () => plain('INFO', `health check on port ${8000 + below(9)}: memory ${below(900)} MB, server is running`)],
    [400, () => `npm warn deprecated ${thing()}-utils@${below(9)}.0.0: this version is no longer supported, install the latest`],
    [400, () => plain('WARN', `slow response for ${thing()} ${id()}, timeout in ${below(900)} ms`)],
    [300, () => json(40, 'cache lookup failed, using the database', { key: id() })],
    [200, () => plain('INFO', `config file config/${thing()}.json loaded, ${below(40)} properties`)],
    [120, () => plain('ERROR', `metrics push failed: connect ECONNREFUSED 10.0.0.${below(255)}:9091, will retry`)],
    [80, () => json(50, 'webhook delivery failed', { err: { type: 'Error', message: 'socket hang up', stack: 'Error: socket hang up\n    at connResetException (node:internal/errors:720:14)' }, attempt: below(5) })],
    [60, () => plain('ERROR', `thumbnail for ${id()} not found\nError: ENOENT: no such file or directory, open '/data/${id()}.png'\n    at async open (node:internal/fs/promises:639:25)`)],
    [40, () => `10.0.0.${below(255)} - - "POST /track HTTP/1.1" 503 19`],
    [20, () => plain('ERROR', `test mailer could not reach ${pick(NAMES)}@example.com`)],
    [10, () => plain('ERROR', `build cache upload timed out after ${below(30)} s`)],
  ];
  const table = kinds.flatMap(([weight, make]) => Array(weight / 10).fill(make));
  const records = Array.from({ length: count }, () => {
    time += below(200);
    return `${pick(table)()}\n`;
  });
  for (const text of ['telemetry is off: cannot read its consent file', 'font cache is corrupt, rebuilding it']) {
    records.splice(below(count), 0, `${plain('ERROR', text)}\n`);
  }
  return records;
}
