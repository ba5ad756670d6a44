'use strict'

module.exports = function split (header, unit) {
  return header.slice(unit.length + 1).split('-').map(Number)
}
