"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.shout = void 0;
const shout = (text) => `${text.toUpperCase()}!`;
exports.shout = shout;
