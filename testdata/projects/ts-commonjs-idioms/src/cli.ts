import format, { version } from './index';

const ms = require('ms');

async function run(name: string, greeting: Greeting): Promise<void> {
  const { default: filter } = await import(`./filters/${name}`);
  console.log(`v${version}`, format(greeting.text, { filter, fallback: filter }), ms('5ms'));
}

if (require.main === module) {
  run('upper', { text: 'hello' });
}
