const mailer = require('./mailer');
module.exports = () => mailer.send();
