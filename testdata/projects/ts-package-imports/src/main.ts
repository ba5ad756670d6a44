import * as express from 'express';
import * as minimist from 'minimist';
import { isDate, pages, yearOf } from './orders';
import { name, port } from './settings.json';
import { connect } from './store';

async function main() {
  const { last } = await import('lodash');
  const chosen = last([port, minimist(process.argv.slice(2)).port]);
  const app: express.Express = express();
  console.log(name, chosen, typeof app, yearOf(0), connect().status, isDate('2020-01-01'), pages([1, 2, 3]));
}

main();
