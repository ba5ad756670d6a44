'use strict'

const Window = require('./lib/window')

function rateWindow (options) {
  /* istanbul ignore if */
  if (process.env.RATE_DEBUG) {
    console.error(options)
  }
  return new Window(options.limit)
}

module.exports = rateWindow
module.exports.default = rateWindow
module.exports.rateWindow = rateWindow
