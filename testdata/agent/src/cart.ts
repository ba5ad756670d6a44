export interface Product {
  title: string;
  cents: number;
}

const TAX_RATE = 0.2;

export function addTax(cents: number): number {
  return Math.round(cents * (1 + TAX_RATE));
}

export class Cart {
  private lines: [Product, number][] = [];

  constructor(readonly owner: string) {}

  addItem(product: Product, count: number): void {
    this.lines.push([product, count]);
  }

  has(name: string): boolean {
    return this.lines.map(([product]) => product.title).indexOf(name) !== -1;
  }

  total(): number {
    return addTax(this.lines.reduce((sum, [product, count]) => sum + product.cents * count, 0));
  }
}
