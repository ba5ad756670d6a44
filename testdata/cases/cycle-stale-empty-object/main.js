console.log(require('./a').viaB());
