exports.run = function () { with ({ v: 'b' }) return v; };
