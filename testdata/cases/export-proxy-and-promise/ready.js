console.log('connecting');
module.exports = Promise.resolve('connected');
