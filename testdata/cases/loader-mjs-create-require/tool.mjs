import { createRequire } from 'node:module';
const req = createRequire(import.meta.url);
console.log(req('./add')(1, 2));
