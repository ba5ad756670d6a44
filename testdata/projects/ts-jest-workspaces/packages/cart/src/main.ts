import { total } from './total';

console.log(total([500, 700]));
