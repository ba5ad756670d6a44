!function () {
  var util = require('util');
  module.exports = function () { return util.format('%d', 4); };
}();
