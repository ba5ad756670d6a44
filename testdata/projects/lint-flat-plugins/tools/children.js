'use strict';

const spare = 1;

console.log(module.children.length);
