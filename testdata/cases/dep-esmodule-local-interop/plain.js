exports.default = 'not flagged';
exports.other = 1;
