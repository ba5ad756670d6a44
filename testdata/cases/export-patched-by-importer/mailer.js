exports.from = 'prod';
exports.send = () => 'sent by ' + exports.from;
exports.sendAll = () => [exports.send()];
