const clock = () => 'noon';

module.exports = clock;
