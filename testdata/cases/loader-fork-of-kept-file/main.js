const { fork } = require('child_process');
const path = require('path');
for (const job of ['sum']) fork(path.join(__dirname, 'jobs', job + '.js'));
