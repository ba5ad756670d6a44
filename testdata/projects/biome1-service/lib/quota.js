class Quota {
	constructor(limit) {
		this.limit = limit;
	}
}

const limitOf = (plan) => (plan === 'free' ? 1 : 100);
const isOver = (quota, used) => used > quota.limit;

module.exports = { limitOf, Quota, isOver };
