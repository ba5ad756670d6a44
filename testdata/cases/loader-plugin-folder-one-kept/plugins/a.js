exports.run = () => 'a';
