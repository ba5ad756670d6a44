console.log('native loaded');
exports.go = () => {};
