console.log(require('./umd').twice(2), require('./rollup').three);
