process.env.TS_NODE_PROJECT = 'test/tsconfig.json';
require('ts-node').register({ transpileOnly: true });
require('tsconfig-paths/register');
