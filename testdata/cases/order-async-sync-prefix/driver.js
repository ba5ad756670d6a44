console.log('driver');
exports.ok = true;
