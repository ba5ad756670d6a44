'use strict'
exports[`test/window.test.js TAP runs out > takes 1`] = `
true,false
`
