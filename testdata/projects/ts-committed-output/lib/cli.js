"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
const shout_1 = require("./shout");
console.log((0, shout_1.shout)(process.argv[2]));
