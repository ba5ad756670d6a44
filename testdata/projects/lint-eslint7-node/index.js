'use strict'

var path = require('path')
var split = require('./lib/split')
var units = require('./units.json')

module.exports = parse
module.exports.home = path.join(__dirname, 'README.md')

function parse (header) {
  return split(
    header,
    units[0]
  )
}
