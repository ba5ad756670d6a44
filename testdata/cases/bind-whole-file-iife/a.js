;(function () {
  var path = require('path');
  // Base name only.
  exports.name = function (p) { return path.basename(p); };
}());
