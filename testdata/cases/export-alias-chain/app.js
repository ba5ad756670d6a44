var app = exports = module.exports = {};
app.init = function init() { this.settings = { env: 'test' }; };
app.get = function (k) { return this.settings[k]; };
