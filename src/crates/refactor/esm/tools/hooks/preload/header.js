// This package is made of ES modules, and a hook on `require` runs its TypeScript compiled to
// CommonJS. This file loads with the hook, and bridges the two. The build does not use it.
const Module = require('node:module');
