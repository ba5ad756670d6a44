module.exports = Doc;
var Page = require('./page');
function Doc() {}
Doc.prototype.page = function () { return new Page(); };
