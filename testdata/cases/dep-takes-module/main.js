console.log(require('./routes'));
