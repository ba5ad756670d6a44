console.log('driver loaded');
exports.name = 'real';
