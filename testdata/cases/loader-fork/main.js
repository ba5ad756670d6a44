const { fork } = require('child_process');
const path = require('path');
fork(path.join(__dirname, 'child')).on('message', (m) => {
  console.log(m);
  fork(require.resolve('./child')).on('message', console.log);
});
