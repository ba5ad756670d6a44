console.log('dev');
exports.mode = 'dev';
