function Box(n) { this.items = [n]; this.size = 99; }
Object.defineProperty(Box.prototype, 'size', { get: function () { return this.items.length; } });
console.log(new Box(1).size);
