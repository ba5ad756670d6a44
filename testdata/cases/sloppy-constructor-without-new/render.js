module.exports = function render(s) { return (this.prefix || '') + s; };
