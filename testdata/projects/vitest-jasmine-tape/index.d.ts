import total = require('./lib/total');

export { total };
export { rate } from './lib/tax';
