import { tally } from '../src/tally';

console.log(String(eval('typeof require') === 'function' && tally(['a', 'a', 'a']).a));
