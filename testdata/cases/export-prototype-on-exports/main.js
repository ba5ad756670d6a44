const Point = require('./point');
const { Line } = require('./line');
console.log(Point(1).x, new Point(2).double(), new Line().len(), new Line());
