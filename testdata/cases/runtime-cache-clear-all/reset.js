module.exports = () => Object.keys(require.cache).filter((k) => !k.includes('node_modules')).forEach((k) => delete require.cache[k]);
