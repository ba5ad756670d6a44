console.log(require('./a').run());
