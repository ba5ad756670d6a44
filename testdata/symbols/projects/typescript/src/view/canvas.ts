import * as shapes from '@/shapes/index';

export default class Canvas {
  items: shapes.Shape[] = [];

  covered() {
    return this.items.reduce((total, item) => total + shapes.area(item), 0);
  }
}
