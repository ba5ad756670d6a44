declare function total(net: number): number;
export = total;
