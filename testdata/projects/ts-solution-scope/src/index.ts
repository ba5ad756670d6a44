export { tally } from './tally';
export { version } from './version';
