exports.print = () => 'on screen';
