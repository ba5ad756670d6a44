const { User, util, fmt, db } = require('./barrel');
console.log(new User().kind, util.up('a'), fmt('b'), db.User === User, require('./barrel').lazy.up('c'));
