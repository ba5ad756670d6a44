const cx = require('cx');
console.log(cx('a', 'b'));
