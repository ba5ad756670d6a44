console.log(require('./models'));
