const app = require('./main');
app.routes.push('/');
