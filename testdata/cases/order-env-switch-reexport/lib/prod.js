console.log('prod');
exports.mode = 'prod';
