'use strict'

const { test } = require('tap')
const rateWindow = require('..')

test('runs out', async (t) => {
  const window = rateWindow({ limit: 1 })
  t.matchSnapshot([window.take(), window.take()].join(), 'takes')
})
