module.exports = impl;
function impl() { return 'first'; }
impl = function () { return 'second'; };
