async function run(driver = require('./driver')) { return driver.name; }
run({ name: 'mock' }).then(console.log).then(() => run()).then(console.log);
