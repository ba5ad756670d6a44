exports.print = () => 'on paper';
