const app = module.exports = { routes: [] };
console.log('boot');
require('./routes');
console.log(app.routes);
