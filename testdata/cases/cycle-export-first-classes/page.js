module.exports = Page;
var Doc = require('./doc');
function Page() {}
Page.prototype.doc = function () { return new Doc(); };
