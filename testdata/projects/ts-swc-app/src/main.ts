import { banner } from './banner';
import { isValid } from './checks';

console.log(banner(), String(isValid({ port: 1 })));
