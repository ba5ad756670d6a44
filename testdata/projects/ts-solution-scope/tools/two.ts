import { one } from './one';

console.log(String(one + 1));
