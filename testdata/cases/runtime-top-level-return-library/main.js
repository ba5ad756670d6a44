console.log(require('./assign')({}, { a: 1 }), require('./assign').name);
