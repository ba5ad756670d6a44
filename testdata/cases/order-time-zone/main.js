process.env.TZ = 'Asia/Tokyo';
const { h } = require('./d');
console.log(h);
