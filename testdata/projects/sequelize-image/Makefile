check:
	node -e "assert.equal(require('./src/greeting')('Kit'), 'Hello, Kit')"
