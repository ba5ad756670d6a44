const render = require('./render');
console.log(render('x'), render.call({ prefix: '>' }, 'y'));
