(function () {
  'use strict';
  var a = require('./a');
  var b = require('./b');
  console.log(a.name('x/y.js'), b());
})();
