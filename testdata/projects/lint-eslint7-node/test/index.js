'use strict'

var assert = require('assert')
var ms = require('ms')
var parse = require('..')

assert.deepStrictEqual(parse('bytes=0-1000'), [0, ms('1s')])
console.log('1 passing')
