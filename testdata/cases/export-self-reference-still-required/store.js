exports.size = () => 3;
exports.twice = () => module.exports.size() * 2;
console.log('store');
