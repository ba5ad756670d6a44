exports.ready = false;
setTimeout(() => { exports.ready = true; }, 1);
Promise.resolve(7).then((v) => { module.exports.value = v; });
